// Where a model has to be cut to keep some of its nodes.
#pragma once

#include "core/model/graph/graph_index.h"
#include "proto/edits.pb.h"

namespace smith {

/// The values of the main graph that enter and leave the nodes. Constants come along instead.
Result<proto::Extract> boundaryOf(const GraphIndex &index, std::span<const NodeId> nodes);

} // namespace smith
