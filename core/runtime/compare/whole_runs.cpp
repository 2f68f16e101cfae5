#include "core/runtime/compare/whole_runs.h"

#include "core/base/text.h"
#include "core/runtime/compare/picks.h"

namespace smith {
namespace {

class WholeRuns
{
    using Kind = Finding::Kind;

public:
    WholeRuns(const WholeComparison &models, const Progress &progress)
        : m_models(models), m_index(*models.after), m_quiet{progress.stop}
    {}

    Result<Finding> run(std::span<ChangedPart> parts)
    {
        if (drawsRandomNumbers(m_index))
            return Finding{Kind::Unknown, "the model draws random numbers"};
        if (const Result<> made = makeSamples(); !made)
            return m_quiet.advance(0, 0).transform(
                [&] { return Finding{Kind::Unknown, made.error().message}; });
        TRY_ASSIGN(const auto outcomes, runBoth({}));
        TRY_ASSIGN(Finding finding, compareOutputs(outcomes.first, outcomes.second));
        // What is known of the parts says which rewrite to take back, so it is wanted either way.
        if (finding.kind != Kind::Failed && std::ranges::any_of(outcomes.first, hasRun)) {
            TRY(probeParts(parts, true));
            TRY(probeParts(parts, false));
        }
        if (finding.kind != Kind::Same || !m_models.triesOptimizer)
            return finding;
        TRY_ASSIGN(const auto fault, findOptimizerFault(outcomes.first));
        return fault.value_or(finding);
    }

private:
    static bool hasRun(const RunOutcome &outcome) { return !outcome.failure; }

    Result<> makeSamples()
    {
        constexpr std::uint64_t mostElements = 1U << 23U;
        for (const InputChoices &choices : m_models.samples) {
            TRY_ASSIGN(RunInputs made, makeInputs(wantedInputs(m_models.before), choices, m_quiet));
            if (std::ranges::any_of(made.values, [](const NamedValue &input) {
                    return input.value.tensor.count() > mostElements;
                }))
                return fail(ErrorCode::Refused, "its inputs are too large to run it for each edit");
            m_samples.push_back(std::move(made.values));
            m_descriptions.push_back(std::move(made.description));
        }
        return {};
    }

    // If there are probes, the runs give only those.
    Result<std::pair<Outcomes, Outcomes>> runBoth(const std::vector<Probe> &probes) const
    {
        const auto sideOf = [&](const Ref<Model> &model) {
            RunSide side{model, m_samples, boundedRun(*model)};
            side.options.probes = probes;
            side.options.givesOutputs = probes.empty();
            return side;
        };
        return runSides(sideOf(m_models.before), sideOf(m_models.after), m_quiet);
    }

    Result<bool> isExcusedByPicks(std::size_t sample, const NamedValues &values,
                                  bool optimizes) const
    {
        std::vector<std::string> names;
        for (const NamedValue &value : values) {
            if (value.graph == m_models.after->graph->id)
                names.push_back(value.name);
        }
        return differOnlyByPicks(m_models.before, m_models.after, m_samples[sample], names,
                                 optimizes, m_quiet);
    }

    Result<Finding> judgeSample(std::size_t sample, const RunOutcome &old, const RunOutcome &now,
                                bool isOptimized) const
    {
        TRY_ASSIGN(const ComparedRun run, compareRuns(old, now, m_rounding));
        if (run.firstDifference() != nullptr) {
            TRY_ASSIGN(const bool isExcused, isExcusedByPicks(sample, now.values, isOptimized));
            if (isExcused)
                return Finding{Kind::Same};
        }
        Finding finding = run.finding(m_index);
        if (finding.kind == Kind::Different)
            finding.text += ", on " + m_descriptions[sample];
        return finding;
    }

    Result<Finding> compareOutputs(const Outcomes &olds, const Outcomes &news) const
    {
        std::optional<Finding> doubt;
        std::size_t agreeing = 0;
        for (std::size_t sample = 0; sample < m_samples.size(); ++sample) {
            TRY_ASSIGN(Finding finding, judgeSample(sample, olds[sample], news[sample], false));
            if (finding.isFault())
                return finding;
            if (finding.kind == Kind::Same)
                ++agreeing;
            else if (!doubt)
                doubt = finding;
        }
        if (doubt && agreeing == 0)
            return *doubt;
        return Finding{Kind::Same, "the whole model" +
                                       (agreeing > 1 ? " on " + counted(agreeing, "sample") : "")};
    }

    // Not every subgraph lets a value out, so those in the main graph have runs of their own.
    Result<> probeParts(std::span<ChangedPart> parts, bool isInMainGraph) const
    {
        constexpr std::uint64_t mostElementsAtOnce = 1U << 25U;
        std::vector<ChangedPart *> batch;
        std::uint64_t elements = 0;
        for (ChangedPart &part : parts) {
            const bool isOpen =
                part.alarmSetting || (part.isRewritten && part.finding.kind == Kind::Unknown);
            if (!isOpen || part.results.empty() ||
                (part.results.front().graph == m_models.after->graph->id) != isInMainGraph)
                continue;
            elements += part.elements;
            if (elements > mostElementsAtOnce) {
                TRY(probeBatch(std::exchange(batch, {})));
                elements = part.elements;
            }
            batch.push_back(&part);
        }
        return probeBatch(batch);
    }

    Result<> probeBatch(std::span<ChangedPart *const> batch) const
    {
        std::vector<Probe> probes;
        for (const ChangedPart *part : batch)
            probes.append_range(part->results);
        if (probes.empty())
            return {};
        TRY_ASSIGN(const auto outcomes, runBoth(probes));
        std::vector<std::optional<bool>> excuses(m_samples.size());
        bool hasFoundFault = false;
        for (std::size_t first = 0; ChangedPart *part : batch) {
            const auto ofPart = [&](const RunOutcome &outcome) {
                return RunOutcome{outcome.failure,
                                  {std::from_range, outcome.values | std::views::drop(first) |
                                                        std::views::take(part->results.size())}};
            };
            std::set<std::size_t> agreeing;
            std::optional<std::string> difference;
            for (std::size_t sample = 0; sample < m_samples.size() && !difference; ++sample) {
                const RunOutcome &now = outcomes.second[sample];
                TRY_ASSIGN(const ComparedRun run,
                           compareRuns(ofPart(outcomes.first[sample]), ofPart(now), m_rounding));
                const ComparedValue *differing = run.firstDifference();
                if (differing != nullptr && !excuses[sample]) {
                    TRY_ASSIGN(excuses[sample], isExcusedByPicks(sample, now.values, false));
                }
                if (differing != nullptr && excuses[sample] == false)
                    difference = differing->deviation->excess;
                else if (std::ranges::any_of(run.values, [](const ComparedValue &value) {
                             return !tellsNothing(value.deviation->measured);
                         }))
                    agreeing.insert(sample);
            }
            first += part->results.size();
            // Later parts only inherit the error of the first that is wrong.
            if (difference && !std::exchange(hasFoundFault, true))
                part->finding = {Kind::Different, "its results would change: " + *difference,
                                 part->finding.node};
            else if (!difference && clears(*part, agreeing, outcomes.first))
                part->finding = {Kind::Same, {}, part->finding.node};
        }
        return {};
    }

    // An alarm stands unless the whole has agreed at those sizes, or cannot run at them.
    static bool clears(const ChangedPart &part, const std::set<std::size_t> &agreeing,
                       const Outcomes &olds)
    {
        const std::size_t setting = std::min(part.alarmSetting.value_or(0), olds.size() - 1);
        return !agreeing.empty() &&
               (!part.alarmSetting || agreeing.contains(setting) || olds[setting].failure);
    }

    // What the optimiser does to the old model as well is not the edit's fault.
    Result<std::optional<Finding>> findOptimizerFault(const Outcomes &plain) const
    {
        const auto optimized = [&](const Ref<Model> &model) {
            return runSide({model, m_samples, boundedRun(*model, true)}, m_quiet);
        };
        TRY_ASSIGN(const Outcomes news, optimized(m_models.after));
        Outcomes olds;
        for (std::size_t sample = 0; sample < m_samples.size(); ++sample) {
            TRY_ASSIGN(Finding fault, judgeSample(sample, plain[sample], news[sample], true));
            if (!fault.isFault())
                continue;
            if (olds.empty()) {
                TRY_ASSIGN(olds, optimized(m_models.before));
            }
            TRY_ASSIGN(const ComparedRun ofOld,
                       compareRuns(plain[sample], olds[sample], m_rounding));
            if (ofOld.newFailure || ofOld.firstDifference() != nullptr)
                continue;
            fault.text = "with the runtime's optimiser on, " + fault.text;
            return fault;
        }
        return std::nullopt;
    }

    const WholeComparison &m_models;
    const GraphIndex m_index;
    const Progress m_quiet;
    const Rounding m_rounding = roundingOfWhole(m_index);
    std::vector<NamedValues> m_samples;
    std::vector<std::string> m_descriptions;
};

} // namespace

Result<Finding> compareWholeModels(const WholeComparison &models, std::span<ChangedPart> parts,
                                   const Progress &progress)
{
    return WholeRuns(models, progress).run(parts);
}

} // namespace smith
