// A node that rounds, compares or picks turns a last bit into a whole step, so what follows it
// cannot be held to the rule for rounding.
#pragma once

#include "core/runtime/compare/paired_runs.h"

namespace smith {

/// Whether the two agree before each such node, and in the `values` of the main graph too once the
/// new model is given the old one's picks.
Result<bool> differOnlyByPicks(const Ref<Model> &before, const Ref<Model> &after,
                               const NamedValues &inputs, std::span<const std::string> values,
                               bool optimizes, const Progress &progress);

} // namespace smith
