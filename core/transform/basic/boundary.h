// Where a model has to be cut to keep some of its nodes.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/framework/registry.h"

namespace smith {

/// The values of the main graph that enter and leave the nodes. Constants come along instead.
Result<proto::Extract> boundaryOf(const GraphIndex &index, std::span<const NodeId> nodes);

/// The values that enter and leave the selection. A selected value both enters and leaves.
Result<proto::Extract> boundaryOf(const Selected &selected);

} // namespace smith
