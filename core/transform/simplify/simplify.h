// The simplifier, which gets the same results from fewer nodes.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/change_set.h"
#include "core/transform/framework/edit_steps.h"
#include "core/transform/framework/report.h"

namespace smith {

struct SimplifyOptions
{
    /// The nodes to work on. Nodes in their subgraphs count as selected too.
    std::optional<std::vector<RecordId>> selection;
    std::set<std::string, std::less<>> skippedPasses;
    std::vector<RecordId> leftAlone;
};

/// For cleaning up after another rewrite: only its own nodes change, and none becomes another kind
/// of layer.
SimplifyOptions tidyingOptions(std::vector<RecordId> nodes);

struct Simplified
{
    Ref<Model> model;
    ChangeSet changes;
    Report report;
    std::map<std::string, std::size_t, std::less<>> rewriteCounts; // by pass
};

/// Runs the passes in rounds, each on a new analysis, until one changes nothing.
Result<Simplified> simplify(const Ref<Model> &model, const SimplifyOptions &options,
                            const EditSteps &steps);

/// Simplifies the nodes that another rewrite has made. See `EditContext::followUp`.
Result<Applied> tidyNewNodes(const Ref<Model> &model, std::vector<RecordId> nodes,
                             const EditSteps &steps);

} // namespace smith
