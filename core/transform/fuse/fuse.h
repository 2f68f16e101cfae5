// Replaces written-out blocks by the standard operator.
#pragma once

#include "core/analysis/patterns/block.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/framework/node_selection.h"

namespace smith {

/// The standard operator for such a block, or empty.
std::string_view fusedOperatorName(BlockKind kind);
/// The first opset that has that operator, or 0.
int opsetOfFusedOperator(BlockKind kind);

/// Replaces blocks of these kinds by the standard operator, where the opset has it.
Result<Report> fuseBlocks(GraphEditor &editor, std::span<const BlockKind> kinds,
                          const ChosenNodes &chosen, EditContext &context);

} // namespace smith
