// Makes tables of a model's nodes, of its inputs and outputs, and of its weights.
#pragma once

#include "core/analysis/size_view.h"
#include "core/analysis/table/table.h"

namespace smith {

/// What fills the columns that the model alone does not. Each may be absent.
struct TableFacts
{
    Ref<Analysis> analysis;
    Ref<RunCost> cost;
    Ref<absl::flat_hash_map<RecordId, double>> seconds;
    /// Whether sizes read as `H/16`, and not as their exact expressions.
    bool isBrief = false;
};

/// Columns: name, op, inputs, outputs, parameters, macs, perhaps time, and then each parameter that
/// one of the nodes sets.
Result<Table> tableOfNodes(const GraphIndex &index, std::span<const NodePath> nodes,
                           const TableFacts &facts, const Progress &progress = {});
/// Columns: name, role, type (as declared), inferred and readers.
Table tableOfInterface(const GraphIndex &index, const TableFacts &facts);
/// Columns: name, type, parameters, bytes, readers and values.
Table tableOfWeights(const GraphIndex &index);

} // namespace smith
