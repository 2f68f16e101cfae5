// One line that says what a node does, in the terms that its author thought in.
#pragma once
#include "core/model/graph/graph_index.h"

namespace smith {

/// `x[1:5:2, :]` for a Slice, `1024 → 10` for a Gemm. Empty where there is nothing to add, or
/// where the parameters are not known.
std::string inPlainTerms(const GraphIndex &index, NodeId id,
                         std::optional<std::int64_t> inputRank = std::nullopt);

} // namespace smith
