// Finds which node of one graph is which node of another.
//
// A name decides, unless it looks like a number that an exporter gave out: a new export may give
// `Conv_12` to another Conv. Nodes with a weight that no other has are matched next. From those
// pairs, the inputs and the outputs, matches spread along the wires: first between nodes that do
// the same, then between nodes of one operator. Numbered names and unique contents bridge what
// that leaves.
#pragma once

#include "core/analysis/diff/diff_graph.h"

namespace smith {

/// Inputs or outputs; one side is null for those that the other graph lacks.
using ValuePairs = std::vector<std::pair<DiffValue *, DiffValue *>>;

struct Interfaces
{
    ValuePairs inputs;
    ValuePairs outputs;
};

/// Sets the twins of nodes and values. The graphs around these two must be matched already.
Interfaces matchGraphs(DiffGraph &before, DiffGraph &after);

} // namespace smith
