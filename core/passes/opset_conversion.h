// Converts a model's standard operators to another opset. The worker converts a copy without
// weights; what it changed is then merged into the model, which keeps all else.
#pragma once

#include "core/base/progress.h"
#include "core/graph/graph_editor.h"

namespace smith {

/// Returns how many nodes were changed or added.
Result<std::size_t> convertOpset(GraphEditor &editor, int opset, const Progress &progress);

} // namespace smith
