// The value of something that nodes compute from constants alone.
#pragma once

#include "core/model/scope.h"

namespace smith {

/// Null if the output depends on an input, on an operator that `evaluate` lacks, on large tensors
/// or on more than a few hundred nodes. An Identity passes on a tensor of any size.
Ref<Tensor> foldConstant(const Model &model, const NodePath &producer);
/// The same for what a node reads, which may be a constant itself.
Ref<Tensor> foldInput(const Model &model, const NodePath &reader, std::size_t slot);

} // namespace smith
