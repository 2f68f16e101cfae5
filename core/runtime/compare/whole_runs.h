// Runs two whole models. That sees what lies between the parts, and what the optimiser makes of
// them. It answers for a part only where it has reached that part's own results.
#pragma once

#include "core/runtime/compare/ledger.h"
#include "core/runtime/inputs/inputs.h"

namespace smith {

struct WholeComparison
{
    Ref<Model> before;
    Ref<Model> after;
    std::span<const InputChoices> samples; // one for each setting of the ledger, or more
    bool triesOptimizer = true;
};

/// Also settles those of the `parts` that are unknown or have raised an alarm, where it can.
Result<Finding> compareWholeModels(const WholeComparison &models, std::span<ChangedPart> parts,
                                   const Progress &progress);

} // namespace smith
