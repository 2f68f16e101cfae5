// The modules of the original network, as far as an exporter left them in a node.
#pragma once

#include "core/model/model.h"

namespace smith {

/// Outermost first, from the dynamo exporter's metadata or from a name such as `/a/b/Op`. Empty if
/// there is neither. A module drops its parent's name (`layers.0`, `self_attn`) unless only a
/// number would remain (`stage2`, `stage2.1`). The views point into the node.
std::vector<std::string_view> modulePath(const Node &node);

/// The node's name up to the last slash. A new node whose name starts so is drawn beside it.
std::string_view modulePrefix(const Node &node);

/// The part of the node's name that follows its module's, as in `q_proj/MatMul`.
std::string_view shortName(const Node &node, std::string_view enclosingModule);

} // namespace smith
