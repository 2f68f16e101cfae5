// Writes a rule for a user to start from.
#pragma once

#include "core/base/result.h"
#include "core/model/graph/graph_index.h"

namespace smith {

/// Writes a rule whose `find` and `replace` both have these nodes of one graph. Small constants are
/// spelled out, and all else that they read becomes an input.
Result<std::string> ruleForNodes(const GraphIndex &index, std::span<const NodeId> nodes);

} // namespace smith
