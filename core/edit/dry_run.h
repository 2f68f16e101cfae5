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
    /// "verified: ..." or "not verified: ..."; empty if the edit promised nothing. Results that
    /// differ are among the added errors.
    std::string verification;
    bool isVerified = false;
};

enum class Verify : std::uint8_t { ByRunning, Skip };

/// Blocks while the worker and the runner do their work.
Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress = {}, Verify verify = Verify::ByRunning);

/// Makes up for a verification that was skipped. The run must have a claim, and add no errors.
Result<> verifyClaims(AnalysisCache &analyses, DryRun &run, const Progress &progress);

} // namespace smith
