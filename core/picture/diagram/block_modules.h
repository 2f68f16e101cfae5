// Makes recognised blocks groups, as if their authors had written them as modules.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// Adds one module for each block, in their order, and moves the block's cards into it.
void separateBlocks(const Diagram &diagram, std::span<const PlacedBlock> blocks, ModuleTree &tree);

/// Adds one for the group, in which its nodes keep the modules that they had. Nothing if none has a
/// card.
std::optional<std::size_t> addNamedModule(const Diagram &diagram, const NamedGroup &group,
                                          ModuleTree &tree);

/// Adds one for the nodes that only prepare an input with "mask" in its name. Exporters leave them
/// in the outermost module, where they outnumber the layers.
ModuleTree withMaskModule(const Diagram &diagram, ModuleTree tree);

} // namespace smith
