#include "core/edit/dry_run.h"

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

} // namespace

Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress)
{
    DryRun run{edit, before};
    TRY_ASSIGN(run.applied, apply(before, edit, progress, analyses.analyzer()));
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
    return run;
}

} // namespace smith
