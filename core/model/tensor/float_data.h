// float32, float16 and bfloat16 in bulk, with the vector instructions that the processor has.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Whether it is one of the three.
bool isComputingFloat(int elementType);

/// The functions below take only those.
Result<> readFloats(const TensorData &data, std::uint64_t first, std::span<float> into);

/// Visits all elements in pieces, each with the index of its first.
Result<>
forEachFloatPiece(const TensorData &data, const Progress &progress,
                  const std::function<void(std::uint64_t first, std::span<const float>)> &visit);

/// The largest magnitude among the finite elements.
Result<double> largestMagnitude(const TensorData &data, const Progress &progress);

/// Rounded to nearest. Nothing is read or computed until the result's bytes are.
TensorData asFloatType(const TensorData &source, const ElementType &type);

} // namespace smith
