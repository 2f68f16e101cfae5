// Carries out a batch plan's rewrites on the main graph.
#pragma once

#include "core/model/graph/graph_editor.h"
#include "core/transform/batch/batch_plan.h"

namespace smith {

/// The plan must have been made on this editor. Fails where it would bake in an input's default.
Result<> rewriteForBatch(GraphEditor &editor, const BatchChange &change, const BatchPlan &plan);

} // namespace smith
