// Finds the parts of two snapshots that have to compute the same.
#pragma once

#include "core/analysis/trials/trial_model.h"

namespace smith {

/// One graph, as it is in two snapshots.
struct GraphPair
{
    const GraphIndex &olds;
    const Analysis &oldAnalysis;
    GraphId oldGraph;
    const GraphIndex &news;
    const Analysis &newAnalysis;
    GraphId newGraph;
};

/// Whether the node of the new graph differs from the old one, or reads as stored what was
/// computed.
bool isRewritten(const GraphPair &graphs, NodeId old, NodeId now);

/// The nodes of both that make the old node's outputs, back to the same values. Nothing if those
/// are too far away, or a node on the way draws random numbers. With `extraLevels`, both start that
/// many nodes earlier, as far as there is room.
std::optional<std::pair<Region, Region>> regionsFor(const GraphPair &graphs, NodeId old,
                                                    int extraLevels = 0);

} // namespace smith
