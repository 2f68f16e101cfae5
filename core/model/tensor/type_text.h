// Types as text: `float32[batch,3,?,224]`, `float32[]` for a scalar, `float32` for an unknown rank.
#pragma once

#include "core/model/model.h"

namespace smith {

std::string formatType(const onnx::TypeProto &type);
std::string formatType(int elementType, std::span<const std::int64_t> dims);
std::string formatType(const Tensor &tensor);
std::string formatType(const SparseTensor &tensor);

} // namespace smith
