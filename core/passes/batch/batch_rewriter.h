// Carries out a batch plan's rewrites on the main graph.
#pragma once

#include "core/passes/batch/batch_plan.h"

namespace smith {

/// `model` must have the nodes that the plan was made for.
void rewriteForBatch(Model &model, const BatchChange &change, const BatchPlan &plan);

} // namespace smith
