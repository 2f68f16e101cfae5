// The values of a run in files, as ONNX's test data has them.
#pragma once

#include "core/io/storage.h"
#include "core/runtime/run_value.h"

namespace smith {

/// A .pb file does not say what it holds, so `type` does.
Result<RunValue> readValueFile(const Path &path, const onnx::TypeProto &type);

struct ValueFileFormat
{
    bool isNpy = false; // for tensors; other values are always .pb
    DataForm form = DataForm::Raw;
};

/// Writes `STEM_0.pb` and so on, in a folder that is created if need be. `model` is where they are
/// from, whose files are never written over.
Result<> writeValueFiles(const NamedValues &values, const Path &folder, std::string_view stem,
                         ValueFileFormat format, const Storage &model,
                         const Progress &progress = {});

/// The file that a test-data folder has for each of these inputs, if any: `input_K.pb`,
/// `input_K.npy` or `NAME.npy`.
Result<std::map<std::string, Path>> findInputFiles(Path folder,
                                                   std::span<const std::string> inputs);

} // namespace smith
