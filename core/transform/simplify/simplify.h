// The same results from fewer nodes.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/change_set.h"
#include "core/transform/framework/report.h"

namespace smith {

struct SimplifyOptions
{
    /// Of nodes. Those in their subgraphs count as selected too.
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

using SnapshotAnalyzer = std::function<Result<Ref<Analysis>>(const Ref<Model> &)>;

/// Runs the passes in rounds, each on a new analysis, until one changes nothing.
Result<Simplified> simplify(const Ref<Model> &model, const SimplifyOptions &options,
                            const SnapshotAnalyzer &analyzer, const Progress &progress);

/// The same snapshot, unless a caller can override one of its weights: then those are plain inputs,
/// so that inference proves nothing from them.
Ref<Model> withoutDefaults(const Ref<Model> &model);

} // namespace smith
