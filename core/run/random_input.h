// Seeded random values that suit an input, judging by its type and by what reads it.
#pragma once

#include "core/model/model.h"
#include "core/tensor/tensor_data.h"

namespace smith {

/// The same for a seed and a position on every machine.
Result<TensorData> randomInput(const Model &model, const std::string &name, const ElementType &type,
                               const Dims &dims, std::uint64_t seed, std::size_t position);

} // namespace smith
