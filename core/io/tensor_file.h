// One tensor in a file of its own: .npy, a TensorProto in .pb, or .csv, which is only written.
#pragma once

#include "core/io/storage.h"
#include "core/model/bytes/patchwork.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

/// The data stays in the file, which may change: copy what has to last.
Result<TensorData> readTensorFile(const Path &path);

struct TensorExport
{
    TensorData data;
    std::string name;
    DataForm form = DataForm::Raw; // in a .pb
};

/// The bytes of a .pb file, which has to stay below 2 GiB.
Result<Patchwork> encodeTensorProto(const TensorExport &tensor);

/// Atomically and streaming, in the format that the extension names. `model` is where the tensor
/// is from, whose files are never written over.
Result<> writeTensorFile(const TensorExport &tensor, const Path &path, const Storage &model,
                         const Progress &progress = {});

} // namespace smith
