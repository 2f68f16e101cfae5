// Runs a model from before an edit against the one after it, to see that a promise was kept.
#pragma once

#include "core/analysis/assessment.h"
#include "core/runtime/compare/verdict.h"

namespace smith {

struct Judgement
{
    Verdict verdict;
    /// An error at the node whose results differ.
    std::optional<Problem> difference;
    /// The old nodes of the parts that are wrong. None if only the whole shows the difference.
    std::vector<RecordId> blamed;
};

/// Fails only if cancelled.
Result<Judgement> judgeGuarantee(Guarantee guarantee, const Assessment &before,
                                 const Assessment &after, const Progress &progress);

} // namespace smith
