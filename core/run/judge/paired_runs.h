// Runs an old and a new model on the same samples.
#pragma once

#include "core/graph/graph_index.h"
#include "core/run/judge/evidence.h"
#include "core/run/judge/fair_rule.h"
#include "core/run/runtime.h"

namespace smith {

/// Without the optimiser unless it is asked for, and with limits on time and memory.
RunOptions boundedRun(const Model &model, bool optimizes = false);

struct RunSide
{
    Ref<Model> model;
    std::span<const NamedValues> samples;
    RunOptions options;
};
using Outcomes = std::vector<RunOutcome>;

/// What keeps it from starting, such as a missing data file, is a failure of each sample. Fails
/// only if cancelled.
Result<Outcomes> runSide(const RunSide &side, const Progress &progress);
/// Both at the same time, if their weights are small.
Result<std::pair<Outcomes, Outcomes>> runSides(const RunSide &before, const RunSide &after,
                                               const Progress &progress);

/// What it means that one of the two has failed. Nothing if both ran.
std::optional<Evidence> judgeFailures(const RunOutcome &before, const RunOutcome &after);

/// Errors grow from layer to layer, so a whole model gets more room than a part.
Leeway leewayOfWhole(const GraphIndex &model);

bool drawsRandomNumbers(const GraphIndex &model);
/// The id of the node that makes a value of the main graph, or 0.
RecordId producerOfOutput(const GraphIndex &model, std::string_view name);

} // namespace smith
