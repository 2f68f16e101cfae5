#include "core/transform/framework/dry_run.h"

#include "core/base/text.h"
#include "core/runtime/compare/judge.h"
#include "core/transform/framework/field_roles.h"
#include "core/transform/framework/node_selection.h"

#include <future>
#include <numeric>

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

// Returns the old nodes that are to blame for a difference, as far as those are known.
Result<std::vector<RecordId>> judgeGuarantees(AnalysisCache &analyses, DryRun &run,
                                              const Progress &progress)
{
    std::vector<RecordId> blamed;
    run.verdict = run.applied.verdict;
    for (const GuaranteedChange &change : run.applied.guarantees) {
        TRY_ASSIGN(const Assessment before, analyses.assessmentOf(change.before, progress));
        TRY_ASSIGN(const Assessment after, change.after == run.applied.model
                                               ? run.after
                                               : analyses.assessmentOf(change.after, progress));
        TRY_ASSIGN(const Judgement judgement,
                   judgeGuarantee(change.guarantee, before, after, progress));
        blamed.append_range(judgement.blamed);
        if (judgement.difference && !change.acceptsOtherResults)
            run.addedErrors.push_back(*judgement.difference);
        if (change.isOfPart)
            continue;
        if (run.verdict)
            run.verdict->add(judgement.verdict);
        else
            run.verdict = judgement.verdict;
    }
    // A node that is now tried for the first time, and fails, would have failed before too.
    if (run.verdict && !run.isInDoubt())
        std::erase_if(run.addedWarnings,
                      [](const Problem &problem) { return problem.rule == ProblemKind::Runtime; });
    return blamed;
}

// Finds the fewest nodes that a simplification or a fusion has to leave alone to be right.
class TakingBack
{
public:
    TakingBack(AnalysisCache &analyses, const DryRun &failed, const Progress &progress)
        : m_analyses(analyses), m_failed(failed), m_progress(progress)
    {}

    Result<std::optional<DryRun>> run(const std::vector<RecordId> &blamed) const
    {
        constexpr int mostRounds = 6;
        std::set<RecordId> left;
        Attempt last{m_failed, blamed};
        for (int round = 0; round < mostRounds; ++round) {
            const std::size_t count = left.size();
            left.insert_range(last.blamed);
            if (left.size() == count) {
                TRY_ASSIGN(const auto culprit, bisect(last.run, left));
                if (!culprit)
                    break;
                left.insert(*culprit);
            }
            TRY_ASSIGN(last, attemptWithout(left));
            if (last.run.addedErrors.empty()) {
                last.run.applied.report.push_back(remark(formatted(
                    "Left {} alone, since a rewrite failed its verification. {}",
                    counted(left.size(), "node"), describeProblem(m_failed.addedErrors.front()))));
                return last.run;
            }
        }
        return std::nullopt;
    }

private:
    struct Attempt
    {
        DryRun run;
        std::vector<RecordId> blamed;
    };

    Result<Attempt> attemptWithout(const std::set<RecordId> &left) const
    {
        const Model &model = *m_failed.before;
        Edit edit = m_failed.edit;
        ProtoMessage &message = edit.message();
        message.GetReflection()
            ->MutableMessage(&message, fieldWithRole(edit, proto::LEAVES_ALONE))
            ->MergeFrom(selectionOf(model, locateNodes(model, std::vector(std::from_range, left))));
        Attempt attempt;
        TRY_ASSIGN(attempt.run,
                   dryRun(m_analyses, m_failed.before, edit, m_progress, Verify::Skip));
        if (attempt.run.addedErrors.empty()) {
            TRY_ASSIGN(attempt.blamed, judgeGuarantees(m_analyses, attempt.run, m_progress));
        }
        return attempt;
    }

    // Where only the whole shows a difference: the first changed node with which it does.
    Result<std::optional<RecordId>> bisect(const DryRun &wrong,
                                           const std::set<RecordId> &left) const
    {
        std::set<RecordId> changed(std::from_range, wrong.applied.changes.modified);
        changed.insert_range(wrong.applied.changes.erased);
        std::erase_if(changed, [&](RecordId node) {
            return node > wrong.before->lastId || left.contains(node);
        });
        const std::vector nodes(std::from_range, changed);
        std::size_t right = 0; // so many may change
        for (std::size_t failing = nodes.size(); right + 1 < failing;) {
            const std::size_t middle = std::midpoint(right, failing);
            std::set<RecordId> tried = left;
            tried.insert_range(nodes | std::views::drop(middle));
            TRY_ASSIGN(const Attempt attempt, attemptWithout(tried));
            (attempt.run.addedErrors.empty() ? right : failing) = middle;
        }
        return nodes.empty() ? std::nullopt : std::optional(nodes[right]);
    }

    AnalysisCache &m_analyses;
    const DryRun &m_failed;
    const Progress &m_progress;
};

} // namespace

void setVerify(Edit &edit, Verify verify)
{
    setFlags(edit, proto::SKIPS_RUNS, verify == Verify::Skip);
}

Result<> verifyGuarantees(AnalysisCache &analyses, DryRun &run, const Progress &progress)
{
    TRY_ASSIGN(const std::vector<RecordId> blamed, judgeGuarantees(analyses, run, progress));
    if (run.addedErrors.empty() || fieldWithRole(run.edit, proto::LEAVES_ALONE) == nullptr)
        return {};
    TRY_ASSIGN(const auto mended, TakingBack(analyses, run, progress).run(blamed));
    run = mended.value_or(run);
    return {};
}

Result<DryRun> dryRun(AnalysisCache &analyses, const Ref<Model> &before, const Edit &edit,
                      const Progress &progress, Verify verify)
{
    DryRun run{edit, before};
    if (verify == Verify::Skip)
        setVerify(run.edit, verify);
    TRY_ASSIGN(run.applied, apply(before, run.edit, progress, analyses.analyzer()));
    run.verdict = run.applied.verdict;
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
    if (run.applied.guarantees.empty())
        return run;
    if (verify == Verify::ByRunning && run.addedErrors.empty())
        TRY(verifyGuarantees(analyses, run, progress));
    else if (!std::ranges::all_of(run.applied.guarantees, &GuaranteedChange::isOfPart))
        run.verdict = {Verdict::Status::NotVerified,
                       verify == Verify::Skip ? "that was skipped" : "the edit adds errors"};
    return run;
}

} // namespace smith
