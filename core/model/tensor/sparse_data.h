// A sparse tensor, read and written as the dense one that it stands for. Its positions and values
// are held in memory.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

/// By linear index: each element's own bytes in the layout of `raw_data`, or the string.
using ElementMap = std::map<std::uint64_t, std::string>;

Result<TensorData> dataOf(const SparseTensor &tensor);

/// A copy with these elements changed. Those that become zero are no longer stored.
Result<Ref<SparseTensor>> withElements(const SparseTensor &tensor, const ElementMap &changed);

/// A copy with the type and shape of `dense`, and those of its elements that are not zero.
Result<Ref<SparseTensor>> withData(const SparseTensor &tensor, const TensorData &dense,
                                   const Progress &progress = {});

} // namespace smith
