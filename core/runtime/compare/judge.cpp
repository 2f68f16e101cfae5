#include "core/runtime/compare/judge.h"

#include "core/analysis/overview.h"
#include "core/analysis/trials/trial_runner.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/runtime/compare/batch_runs.h"
#include "core/runtime/compare/whole_runs.h"
#include "core/runtime/inputs/telling_samples.h"

#include <future>

namespace smith {
namespace {

using FindingKind = Finding::Kind;

constexpr const char *tooLargeToRun = "the model is too large to run for each edit";
// The runtime takes more than linear time to load a graph, and longer still to optimise it.
constexpr std::uint64_t mostNodesToRunAlways = 3000;

bool fitsInMemory(const Model &model)
{
    constexpr std::uint64_t mostNodes = 20'000;
    constexpr std::uint64_t mostBytes = std::uint64_t{2} << 30U;
    return countNodes(model) <= mostNodes && totalWeights(model).bytes <= mostBytes;
}

std::string labelOfNode(const Model &model, RecordId node)
{
    const auto paths = locateNodes(model, std::array{node});
    return paths.empty() ? "" : nodeLabel(model, paths.front());
}

class SameResultsJudge
{
public:
    SameResultsJudge(const Assessment &before, const Assessment &after, const Progress &progress)
        : m_before(before), m_after(after), m_progress(progress), m_quiet{progress.stop}
    {}

    // The parts see faults that the outputs hide, and the whole sees what lies between the parts.
    Result<Finding> run(std::vector<RecordId> &blamed)
    {
        TrialRunner runner({}, m_quiet);
        runner.warmUp();
        TRY(chooseSamples());
        Ledger ledger(*m_oldSamples, *m_newSamples);
        TRY(ledger.runSmallParts(runner, m_quiet));
        TRY(m_progress.advance(1, 3));
        Finding whole{FindingKind::Unknown, tooLargeToRun};
        if (isWorthRunningWhole(ledger.parts)) {
            TRY_ASSIGN(whole,
                       compareWholeModels({m_before.corrected, m_after.corrected, m_samples,
                                           countNodes(*m_after.corrected) <= mostNodesToRunAlways},
                                          ledger.parts, m_quiet));
        }
        TRY(m_progress.advance(2, 3));
        if (whole.kind != FindingKind::Different && std::ranges::none_of(ledger.parts, isWrong))
            TRY(ledger.runLargeParts(runner, m_quiet));
        for (const ChangedPart &part : ledger.parts | std::views::filter(isWrong))
            blamed.append_range(part.oldNodes);
        return conclude(ledger.parts, whole);
    }

private:
    static bool isWrong(const ChangedPart &part)
    {
        return part.finding.kind == FindingKind::Different;
    }
    static bool isOpen(const ChangedPart &part)
    {
        return part.isRewritten && part.finding.kind == FindingKind::Unknown;
    }

    // The parts and the whole get the same sizes, so that one can confirm the other.
    Result<> chooseSamples()
    {
        m_samples = tellingSamples(m_before.corrected);
        if (m_samples.front().preferredSizes.empty())
            return {};
        const SampledPair sampled = inferSamples(
            m_before.analysis->model, m_after.analysis->model,
            {std::from_range, m_samples | std::views::transform(&InputChoices::preferredSizes)},
            m_quiet);
        for (auto &&[sample, setting] : std::views::zip(m_samples, sampled.settings))
            sample.sizes = setting;
        m_oldSamples = sampled.before;
        m_newSamples = sampled.after;
        return m_quiet.advance(0, 0);
    }

    bool isWorthRunningWhole(std::span<const ChangedPart> parts) const
    {
        const auto isSure = [](const ChangedPart &part) {
            return isWrong(part) && !part.alarmSetting;
        };
        if (!fitsInMemory(*m_before.corrected) || !fitsInMemory(*m_after.corrected) ||
            std::ranges::any_of(parts, isSure))
            return false;
        return std::max(countNodes(*m_before.corrected), countNodes(*m_after.corrected)) <=
                   mostNodesToRunAlways ||
               std::ranges::none_of(parts,
                                    [](const ChangedPart &part) {
                                        return part.finding.kind == FindingKind::Same;
                                    }) ||
               std::ranges::any_of(parts, isOpen) || std::ranges::any_of(parts, isWrong);
    }

    Finding conclude(std::span<const ChangedPart> parts, const Finding &whole) const
    {
        if (const auto wrong = std::ranges::find_if(parts, isWrong); wrong != parts.end())
            return wrong->finding;
        if (whole.isFault())
            return whole;
        if (const auto open = std::ranges::find_if(parts, isOpen); open != parts.end())
            return {FindingKind::Unknown,
                    formatted("{} {}, and {}", labelOfNode(*m_after.corrected, open->finding.node),
                              open->finding.text,
                              whole.kind == FindingKind::Same ? "no run of the whole has reached it"
                                                              : whole.text)};
        std::vector<std::string> compared;
        if (const auto count =
                std::ranges::count(parts, FindingKind::Same,
                                   [](const ChangedPart &part) { return part.finding.kind; }))
            compared.push_back(counted(static_cast<std::uint64_t>(count), "distinct part"));
        if (whole.kind == FindingKind::Same)
            compared.push_back(whole.text);
        return compared.empty() ? whole
                                : Finding{FindingKind::Same,
                                          joined(compared, " and ") + " gave the same results"};
    }

    const Assessment &m_before;
    const Assessment &m_after;
    const Progress &m_progress;
    const Progress m_quiet;
    std::vector<InputChoices> m_samples;
    Ref<Analysis> m_oldSamples = m_before.analysis;
    Ref<Analysis> m_newSamples = m_after.analysis;
};

std::optional<Finding> newCheckerComplaint(const Model &before, const Model &after,
                                           const Progress &progress)
{
    const auto complaint = fullCheckComplaint(after, progress);
    if (!complaint || fullCheckComplaint(before, progress))
        return std::nullopt;
    return Finding{
        FindingKind::Different,
        "ONNX's checker took the model before, and would now refuse it: " +
            printable(elided(trimmed(complaint->substr(0, complaint->find('\n'))), 300))};
}

} // namespace

Result<Judgement> judgeGuarantee(Guarantee guarantee, const Assessment &before,
                                 const Assessment &after, const Progress &progress)
{
    const Model &model = *after.corrected;
    auto checking = std::async(std::launch::async, [&] {
        return newCheckerComplaint(*before.corrected, model, {progress.stop});
    });
    Judgement judgement;
    Finding finding{FindingKind::Unknown, tooLargeToRun};
    if (guarantee == Guarantee::SameResults) {
        TRY_ASSIGN(finding, SameResultsJudge(before, after, progress).run(judgement.blamed));
    } else if (fitsInMemory(model)) {
        TRY_ASSIGN(finding, compareSampleBySample(before.corrected, after.corrected, progress));
    }
    if (const auto complaint = checking.get(); complaint && finding.kind != FindingKind::Different)
        finding = *complaint;
    TRY(progress.advance(0, 0));
    judgement.verdict = {finding.kind == FindingKind::Same ? Verdict::Status::Verified
                                                           : Verdict::Status::NotVerified,
                         finding.text};
    if (finding.kind == FindingKind::Different) {
        judgement.difference = {.severity = Severity::Error,
                                .rule = ProblemKind::Results,
                                .subject = {finding.node},
                                .message = finding.text,
                                .nodeLabel = labelOfNode(model, finding.node)};
        judgement.verdict.detail = "the results differ: " + describeProblem(*judgement.difference);
    }
    return judgement;
}

} // namespace smith
