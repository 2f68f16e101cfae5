// Looks for NaN, infinities and values that float16 cannot hold.
#pragma once

#include "core/model/tensor/tensor_place.h"

namespace smith {

struct OddWeight
{
    TensorPlace tensor;
    std::string message;   // "3 NaN, 1 infinite", or why it could not be read
    bool isSevere = false; // not just too large for float16
};

/// Reads every float tensor.
Result<std::vector<OddWeight>> scanWeights(const Model &model, const Progress &progress = {});

} // namespace smith
