// Which nodes the error of a model's outputs comes from.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

struct ValueError
{
    double relative = 0;
    double own = 0;
    double length = 0; // of the difference
};

/// Errors that arise apart add up as their squares do. So, going back from the outputs, each node
/// takes the part of its result's error that is its own, and hands the rest on to what it read.
/// `nodes` are the main graph's, sorted.
IdMap<NodeId, double> sharesOfError(const GraphIndex &index, std::span<const NodeId> nodes,
                                    const absl::flat_hash_map<ValueId, ValueError> &measured);

} // namespace smith
