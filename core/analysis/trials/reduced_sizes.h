// Lets a node with large inputs be tried on small ones.
#pragma once

#include "core/analysis/trials/trial_model.h"

namespace smith {

/// For a node that is too large to run: makes the plan's inputs small, where the node does not tie
/// their sizes to numbers. Sizes that were equal stay equal, and others stay different. Empty, with
/// the plan as it was, if that does not bring it under `mostElements`.
ReducedSizes reduceSizes(TrialPlan &plan, const Node &node, std::uint64_t mostElements);

/// "40 in place of 1500".
std::string describeReduction(const ReducedSizes &reduced);

} // namespace smith
