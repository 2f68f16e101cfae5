// Runs a model from before an edit against the one after it, to see that a promise was kept.
#pragma once

#include "core/analysis/assessment.h"
#include "core/passes/pass.h"

namespace smith {

struct PromiseOutcome
{
    bool isKept = false;
    /// What was compared, or why that is not enough.
    std::string summary;
    /// An error at the node whose results differ.
    Problems problems;
};

/// Fails only if cancelled.
Result<PromiseOutcome> verifyPromise(Promise promise, const Assessment &before,
                                     const Assessment &after, const Progress &progress);

} // namespace smith
