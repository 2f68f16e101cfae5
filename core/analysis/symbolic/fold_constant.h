// The elements of a value that is stored, or that nodes compute from stored values alone.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// Null if the value depends on an input, on an operator that `evaluate` lacks, on large tensors or
/// on more than a few hundred nodes. An Identity passes on a tensor of any size. Defaults count, so
/// a rewrite that relies on the result has to ask for the value's constancy too.
Ref<Tensor> foldConstant(const GraphIndex &index, ValueId value);

} // namespace smith
