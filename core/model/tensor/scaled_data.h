// A tensor with a factor for each channel.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Which factor an element takes. The elements come in runs of `runLength` with one factor. The
/// runs go through `groupSize` factors again and again, and after `groupLength` elements on to the
/// next as many.
struct FactorLayout
{
    std::uint64_t runLength = 1;
    std::uint64_t groupSize = 1;
    std::uint64_t groupLength = UINT64_MAX;
};

/// For float32 and float64. Nothing is read or computed until the result's bytes are.
TensorData scaledData(const TensorData &source, std::vector<double> factors, FactorLayout layout);

} // namespace smith
