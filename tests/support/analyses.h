// Short ways to ask what the analysis makes of a model.
#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/operation_count.h"
#include "core/transform/framework/dry_run.h"
#include "tests/support/models.h"

namespace smith::test {

Assessment assessmentOf(const Ref<Model> &model);
/// The same with inference in this process, for sweeps: starting the worker is most of its time.
Assessment assessmentWithoutWorker(const Ref<Model> &model);
/// Of `model` after the edit, against `model` as opened.
Assessment assessmentOf(const Ref<Model> &model, const Edit &edit);

OperationCount operationsOf(const Ref<Model> &model, const InputSizes &sizes);

/// One line for each: "error node: message".
std::string problemLines(const Problems &problems);
/// Empty if the edit promised nothing.
inline std::string verdictLine(const DryRun &run)
{
    return run.verdict ? run.verdict->line() : "";
}
inline bool isVerified(const DryRun &run)
{
    return verdictLine(run).starts_with("verified");
}
/// Whether a lossy edit was run, on whatever inputs.
inline bool hasMeasuredError(const DryRun &run)
{
    return verdictLine(run).contains(": largest error");
}
/// Of a node's output, in any graph.
std::string inferredType(const Assessment &assessment, const std::string &value);

/// The processes that this one has started and not yet waited for.
std::vector<int> childProcesses();

} // namespace smith::test
