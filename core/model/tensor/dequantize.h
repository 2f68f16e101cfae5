// What DequantizeLinear makes of a weight, worked out as it is read.
#pragma once

#include "core/model/tensor/tensor_place.h"

namespace smith {

/// By the first DequantizeLinear or MatMulNBits that reads the tensor. Nothing if there is none, or
/// its scale and zero point are not constants that fit.
std::optional<TensorData> dequantized(const Model &model, const TensorPlace &place);

} // namespace smith
