#include "core/run/promises/verify_promise.h"

#include "core/analysis/overview.h"
#include "core/model/summary.h"
#include "core/run/promises/regions.h"
#include "core/run/promises/whole_runs.h"

namespace smith {
namespace {

bool isAtMost(const Model &model, std::uint64_t nodes, std::uint64_t mebibytes)
{
    return countNodes(model) <= nodes && totalWeights(model).bytes <= mebibytes << 20U;
}

// Where nothing else can tell, a whole run may cost more.
bool isAffordable(const Model &model)
{
    return isAtMost(model, 20'000, 2048);
}

Problem problemAt(const Model &model, Severity severity, RecordId node, std::string message)
{
    const auto paths = locateNodes(model, std::array{node});
    return {.severity = severity,
            .rule = Rule::Results,
            .subject = {node},
            .message = std::move(message),
            .nodeLabel = paths.empty() ? "" : nodeLabel(model, paths.front())};
}

// The parts see faults that the outputs hide, and the whole sees what lies between the parts.
Result<Evidence> compareResults(const Assessment &before, const Assessment &after, bool isCheap,
                                const Progress &progress)
{
    using Kind = Evidence::Kind;
    TRY_ASSIGN(Evidence parts, compareRegions(*before.analysis, *after.analysis, progress));
    TRY(progress.advance(1, 3));
    if (parts.kind == Kind::Different)
        return parts;
    Evidence whole{Kind::Unknown,
                   parts.text.empty() ? "the model is too large to run for each edit" : parts.text};
    if (isCheap || (parts.kind == Kind::Unknown && isAffordable(*before.corrected))) {
        TRY_ASSIGN(whole, compareWholeModels(before.corrected, after.corrected, progress));
    }
    if (whole.kind == Kind::Same)
        whole.text = (parts.kind == Kind::Same ? parts.text + " and " : "") + whole.text +
                     " gave the same results";
    if (whole.kind == Kind::Unknown && parts.kind == Kind::Same)
        return Evidence{Kind::Same, parts.text + " gave the same results"};
    return whole;
}

} // namespace

Result<PromiseOutcome> verifyPromise(Promise promise, const Assessment &before,
                                     const Assessment &after, const Progress &progress)
{
    const Model &model = *after.corrected;
    const bool isCheap = isAtMost(model, 3000, 256) && isAtMost(*before.corrected, 3000, 256);
    Evidence evidence{Evidence::Kind::Unknown, "the model is too large to run for each edit"};
    if (promise != Promise::SameForEachSample) {
        TRY_ASSIGN(evidence, compareResults(before, after, isCheap, progress));
    } else if (isAffordable(model)) {
        TRY_ASSIGN(evidence, compareSampleBySample(before.corrected, after.corrected, progress));
    }
    TRY(progress.advance(2, 3));
    if (evidence.kind == Evidence::Kind::Different)
        return PromiseOutcome{false,
                              "the results differ",
                              {problemAt(model, Severity::Error, evidence.node, evidence.text)}};

    PromiseOutcome outcome{evidence.kind == Evidence::Kind::Same, evidence.text};
    if (outcome.isKept && isCheap) {
        TRY_ASSIGN(const auto failure,
                   newFailureWhenOptimized(before.corrected, after.corrected, progress));
        if (failure)
            outcome.problems.push_back(
                problemAt(model, Severity::Warning, failure->node,
                          "it now runs only with the optimiser off. " + failure->message));
    }
    return outcome;
}

} // namespace smith
