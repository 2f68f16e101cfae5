// Takes each node through the versions of its operator, one at a time, up or down.
#pragma once

#include "core/transform/framework/edit_context.h"

namespace smith {

/// Converts the standard operators of all graphs and functions, and sets the imports. Returns how
/// many nodes were changed or added. A refusal names its node.
Result<std::size_t> convertOpset(GraphEditor &editor, int opset, const EditContext &context);

} // namespace smith
