// What an edit does to a model's problems.
#pragma once

#include "core/analysis/assessment.h"
#include "core/edit/apply.h"

namespace smith {

struct Verdict
{
    Assessment after; // against the model as it was opened
    Problems addedErrors;
    Problems addedDoubts; // warnings that the edit may have done harm which cannot be checked
};

/// Blocks while the worker runs.
Result<Verdict> judgeEdit(const Ref<Model> &opened, const Ref<Model> &before,
                          const Ref<Model> &after, const Analyzer &analyzer,
                          const Progress &progress = {});

} // namespace smith
