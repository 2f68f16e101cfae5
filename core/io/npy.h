// NumPy's .npy files, versions 1 to 3. Pickled objects are never read.
#pragma once

#include "core/model/bytes/patchwork.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Little-endian and row-major, whatever the file is. Numbers stay in the file, unless it is in
/// Fortran order.
Result<TensorData> readNpy(const Ref<InputFile> &file);

/// A type that NumPy lacks widens, exactly, to float32, int8 or uint8.
Result<Patchwork> encodeNpy(const TensorData &data, const Progress &progress);

} // namespace smith
