// Finds a weight or a Constant by its name.
#pragma once

#include "core/model/tensor/tensor_place.h"

namespace smith {

/// By a name as it was typed: in the main graph, or else in the one other graph that has it.
Result<TensorPlace> findTensor(const Model &model, const std::string &name);

} // namespace smith
