// A diagram as a model's authors would draw it.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// Without cards for the nodes that compute only constants or sizes, or that quantise, unless they
/// are `revealed`. The inputs and outputs of a cache stand beside the nodes that use them.
Ref<Diagram> collapsedDiagram(const Ref<Diagram> &whole,
                              const absl::flat_hash_set<RecordId> &revealed = {});

} // namespace smith
