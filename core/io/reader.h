// Opens an ONNX file. For a binary one, time and memory go to the structure only: weights stay on
// disk.
#pragma once

#include "core/base/progress.h"
#include "core/io/storage.h"

namespace smith {

constexpr int maxGraphDepth = 64;
constexpr RecordId maxRecords = 5'000'000;

struct OpenedModel
{
    Ref<Model> model;
    Storage storage;
};

/// Fails only if the file does not parse; a broken model opens.
Result<OpenedModel> openModel(const Path &path, const Progress &progress = {});

/// Opens a binary copy of a model, and looks for its data files beside the original.
Result<OpenedModel> openCopyOfModel(const Path &copy, const Path &original);

/// A file that holds one TensorProto. The error does not name the file.
Result<Ref<Tensor>> openTensor(const Ref<InputFile> &file);

/// Opens a model that is on no disk. It has no folder, so its external data counts as missing.
Result<OpenedModel> openModelBytes(std::string_view bytes, const Path &name);

} // namespace smith
