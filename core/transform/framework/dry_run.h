// Applies an edit to a snapshot and finds what it does to the model's problems, so that the window
// or a command can decide whether to keep it.
#pragma once

#include "core/analysis/analysis_cache.h"
#include "core/transform/framework/apply.h"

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
    /// Nothing if the edit promised nothing. Results that differ are among the added errors.
    std::optional<Verdict> verdict;

    bool isInDoubt() const { return verdict && verdict->status == Verdict::Status::NotVerified; }
};

enum class Verify : std::uint8_t { ByRunning, Skip };

/// Blocks while the worker and the runner do their work.
Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress = {}, Verify verify = Verify::ByRunning);

/// Tells the edits that measure their own error whether to. Recipes never store this choice.
void setVerify(Edit &edit, Verify verify);

/// Makes up for a verification that was skipped. The run must have a guarantee, and add no errors.
/// Where the edit is made of many rewrites, those that fail are taken back.
Result<> verifyGuarantees(AnalysisCache &analyses, DryRun &run, const Progress &progress);

} // namespace smith
