// A weight as the integers and scales that DequantizeLinear takes.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

struct QuantizationScheme
{
    const ElementType *type = nullptr; // int8 or int4
    std::size_t axis = 0;
    /// If this is 0, each position on the axis has one scale. Otherwise so many neighbours on it
    /// share one.
    std::int64_t block = 0;
};

struct QuantizedTensor
{
    TensorData values; // worked out as they are read
    TensorData scales; // of the source's type
    /// The rounding's root mean square, as a share of the weights'. NaN if a weight is not finite.
    double expectedError = 0;
};

/// Quantises float32 or float16 symmetrically around zero, and reads the source once.
Result<QuantizedTensor> quantizeTensor(const TensorData &source, const QuantizationScheme &scheme,
                                       const Progress &progress);

} // namespace smith
