// Writes operators and calls out in simpler operators.
#pragma once

#include "core/transform/framework/edit_context.h"

namespace smith {

/// Replaces each node by simpler ones, or by the body of the function that it calls.
Result<Report> expandNodes(GraphEditor &editor, std::span<const NodeId> nodes,
                           EditContext &context);
/// Expands the standard operators that the older opset lacks, as far as they have a body.
Result<Report> expandForOpset(GraphEditor &editor, std::int64_t opset, EditContext &context);

/// Gives each node a form in operators that are `isOffered`, or else its body. Those that have
/// neither stay.
Result<Report> expandOrSubstitute(GraphEditor &editor, std::span<const NodeId> nodes,
                                  const std::function<bool(OpKey)> &isOffered,
                                  EditContext &context);

} // namespace smith
