// Finds the node of the main graph that makes the results of two models differ.
#pragma once

#include "core/analysis/diff/diff.h"
#include "core/runtime/run_value.h"

namespace smith {

struct RunPair
{
    const ModelDiff &diff;
    const NamedValues &oldInputs;
    const NamedValues &newInputs;
    Tolerance tolerance;
};

struct Divergence
{
    RecordId node = 0;
    std::string label;
    std::string detail;
    bool isByChance = false; // the node is unchanged, and draws random numbers
};

/// `outputs` are those that differ; none if the new model fails. The old model has to run.
Result<std::optional<Divergence>>
findDivergence(const RunPair &pair, std::span<const std::string> outputs, const Progress &progress);

} // namespace smith
