// A diagram as a model's authors would draw it.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// What a figure leaves out. Wires pass through the place where a node was.
struct Omissions
{
    absl::flat_hash_set<RecordId> nodes;
    absl::flat_hash_set<std::string> values; // inputs and outputs
    absl::flat_hash_set<std::size_t>
        repeats; // the keys of the runs that show only their first layer

    std::map<Index, Index> standIns; // for the values that leave those runs, the first layer's
    absl::flat_hash_set<std::size_t>
        frames; // the keys of the groups whose members stand by themselves

    bool isEmpty() const
    {
        return nodes.empty() && values.empty() && repeats.empty() && frames.empty();
    }
};

/// Without cards for the nodes that compute only constants or sizes, or that quantise, unless they
/// are `revealed`. The inputs and outputs of a cache stand beside the nodes that use them.
Ref<Diagram> collapsedDiagram(const Ref<Diagram> &whole,
                              const absl::flat_hash_set<RecordId> &revealed = {},
                              const Omissions &omitted = {});

} // namespace smith
