// Which of a diagram's groups are open.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// By the groups' keys, so it outlives edits.
using OpenGroups = std::unordered_set<std::size_t>;

OpenGroups allGroups(const Diagram &diagram);
/// All but the recognised blocks.
OpenGroups moduleGroups(const Diagram &diagram);
/// All groups of a small graph are open at first; of a large one, as many as fit a screen.
OpenGroups initialGroups(const Diagram &diagram);

/// Opens the group and those around it.
void openUpTo(const Diagram &diagram, Index group, OpenGroups &open);

/// For each group, a path such as `layers.0/mlp` that no other has. Namesakes are numbered:
/// `RoPE#2`.
std::vector<std::string> groupPaths(const Diagram &diagram);

/// The groups with this name or path (`layers.0/mlp`), as `*` and `?` match.
std::vector<Index> findGroups(const Diagram &diagram, std::string_view pattern);

} // namespace smith
