#include "core/edit/dry_run.h"

#include "core/base/text.h"
#include "core/run/promises/verify_promise.h"

#include <future>

namespace smith {
namespace {

// Metadata and doc strings are all that an edit can change without a check.
bool computesTheSame(const Model &a, const Model &b)
{
    const auto bytesOf = std::mem_fn(&onnx::OperatorSetIdProto::SerializeAsString);
    return a.graph == b.graph && a.functions == b.functions &&
           a.proto().ir_version() == b.proto().ir_version() &&
           std::ranges::equal(a.proto().opset_import(), b.proto().opset_import(), {}, bytesOf,
                              bytesOf);
}

void skipOwnRuns(Edit &edit)
{
    if (edit.has_shrink())
        edit.mutable_shrink()->set_skips_runs(true);
    if (edit.has_all())
        std::ranges::for_each(*edit.mutable_all()->mutable_edit(), skipOwnRuns);
}

} // namespace

Result<> verifyClaims(AnalysisCache &analyses, DryRun &run, const Progress &progress)
{
    std::vector<std::string> shown;
    std::vector<std::string> doubts;
    std::vector<std::string> changes;
    if (const auto &own = run.applied.verdict)
        (own->isVerified ? shown : doubts).push_back(own->detail);
    for (const Claim &claim : run.applied.claims) {
        TRY_ASSIGN(const Assessment before, analyses.assessmentOf(claim.before, progress));
        TRY_ASSIGN(const Assessment after, claim.after == run.applied.model
                                               ? run.after
                                               : analyses.assessmentOf(claim.after, progress));
        TRY_ASSIGN(const PromiseOutcome outcome,
                   verifyPromise(claim.promise, before, after, progress));
        if (claim.promise == Promise::ToTellOfChanges &&
            countOf(outcome.problems, Severity::Error) > 0) {
            changes.push_back(describeProblem(outcome.problems.front()));
            continue;
        }
        (outcome.isKept ? shown : doubts).push_back(outcome.summary);
        for (const Problem &problem : outcome.problems)
            (problem.severity == Severity::Error ? run.addedErrors : run.addedWarnings)
                .push_back(problem);
    }
    run.isVerified = doubts.empty() && changes.empty();
    // A node that is now tried for the first time, and fails, would have failed before too.
    if (run.isVerified)
        std::erase_if(run.addedWarnings,
                      [](const Problem &problem) { return problem.rule == Rule::Runtime; });
    run.verification = run.isVerified ? "verified: " + joined(shown, "; ")
                                      : "not verified: " + joined(doubts, "; ");
    if (!changes.empty())
        run.verification = "results differ: " + joined(changes, "; ");
    return {};
}

Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress, Verify verify)
{
    DryRun run{edit, before};
    if (verify == Verify::Skip)
        skipOwnRuns(run.edit);
    TRY_ASSIGN(run.applied, apply(before, run.edit, progress, analyses.analyzer()));
    if (const auto &own = run.applied.verdict) {
        run.isVerified = own->isVerified;
        run.verification = (own->isVerified ? "verified: " : "not verified: ") + own->detail;
    }
    const Ref<Model> &after = run.after.corrected = run.applied.model;
    if (computesTheSame(*before, *after))
        return run;
    // Each analysis mostly waits for a worker of its own.
    auto pending = std::async(std::launch::async, analyses.analyzer(), after, progress);
    TRY_ASSIGN(const Ref<Analysis> opened, analyses.analysisOf(analyses.opened(), progress));
    TRY_ASSIGN(const Ref<Analysis> earlier,
               before == analyses.opened() ? opened : analyses.analysisOf(before, progress));
    const Assessment old = assess(earlier, *opened);
    TRY_ASSIGN(const Ref<Analysis> now, pending.get());
    run.after = assess(now, *opened);
    run.addedErrors = addedErrors(old, run.after);
    run.addedWarnings = addedWarnings(old, run.after);
    if (run.applied.claims.empty())
        return run;
    run.isVerified = false;
    if (verify == Verify::Skip)
        run.verification = "not verified: that was skipped";
    else if (!run.addedErrors.empty())
        run.verification = "not verified: the edit adds errors";
    else
        TRY(verifyClaims(analyses, run, progress));
    return run;
}

} // namespace smith
