// What a node could read in place of what it reads now.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// The values that `graph` sees and that depend on none of `readers`, so that those could read them
/// without a cycle. The nearest to `near` come first, and constants after all others.
std::vector<ValueId> readableValues(const GraphIndex &index, GraphId graph,
                                    std::span<const NodeId> readers, std::span<const ValueId> near);

} // namespace smith
