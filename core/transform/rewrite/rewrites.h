// The edits that put one form of a computation in the place of another, everywhere.
#pragma once

#include "core/analysis/patterns/block.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

/// Nothing stands for all nodes.
using ChosenNodes = std::optional<absl::flat_hash_set<NodeId>>;

/// Applies each of the rules wherever it matches, once. Fails if none does.
Result<Report> rewriteByRules(GraphEditor &editor, const std::string &rules,
                              const ChosenNodes &chosen, EditContext &context);

/// Replaces each node by simpler ones, or by the body of the function that it calls.
Result<Report> expandNodes(GraphEditor &editor, std::span<const NodeId> nodes,
                           EditContext &context);
/// The same for the standard operators that the older opset lacks, as far as they have a body.
Result<Report> expandForOpset(GraphEditor &editor, std::int64_t opset, EditContext &context);

/// Gives each node a form in operators that are `isOffered`, or else its body. Those that have
/// neither stay.
Result<Report> expandOrSubstitute(GraphEditor &editor, std::span<const NodeId> nodes,
                                  const std::function<bool(OpKey)> &isOffered,
                                  EditContext &context);

/// Empty if the standard has none.
std::string_view fusedOperatorName(BlockKind kind);
/// The first opset that has it, or 0.
int opsetOfFusedOperator(BlockKind kind);

/// Replaces blocks of these kinds by the standard operator, where the opset has it.
Result<Report> fuseBlocks(GraphEditor &editor, std::span<const BlockKind> kinds,
                          const ChosenNodes &chosen, EditContext &context);

} // namespace smith
