// What inlining a branch and inlining a function share.
#pragma once

#include "core/model/graph/adopt.h"
#include "core/transform/simplify/rewriter.h"

namespace smith {

/// Puts copies of the nodes of `body`, a graph of `source`, in the place of `node`, and returns
/// them. `values` says what they read from outside. An Identity then gives each output of the node,
/// so that all readers stay as they are.
Result<std::vector<NodeId>> inlineGraph(Rewriter &rewriter, NodeId node, const GraphIndex &source,
                                        GraphId body, ValueMap values);

/// Whether nothing in the graph, at any depth, keeps its nodes from being moved.
bool isMovable(const Rewriter &rewriter, GraphId graph);

} // namespace smith
