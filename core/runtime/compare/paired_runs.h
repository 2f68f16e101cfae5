// Runs an old and a new model on the same samples.
#pragma once

#include "core/runtime/compare/compared_run.h"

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

/// Errors grow from layer to layer, so a whole model gets more room than a part.
Rounding roundingOfWhole(const GraphIndex &model);

bool drawsRandomNumbers(const GraphIndex &model);

} // namespace smith
