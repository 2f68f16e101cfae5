// Applies an edit to a snapshot and finds what it does to the model's problems, so that the window
// or a command can decide whether to keep it.
#pragma once

#include "core/analysis/analysis_cache.h"
#include "core/edit/apply.h"

namespace smith {

struct DryRun
{
    Edit edit;
    Ref<Model> before;
    Applied applied;
    /// Against the model as it was opened. It has no analysis if the edit left nothing to check.
    Assessment after;
    Problems addedErrors;
    Problems addedWarnings;
};

/// Blocks while the worker runs.
Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress = {});

} // namespace smith
