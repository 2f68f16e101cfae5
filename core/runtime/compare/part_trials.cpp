#include "core/runtime/compare/part_trials.h"

#include "core/analysis/trials/runtime_messages.h"
#include "core/analysis/trials/trial_runner.h"
#include "core/model/tensor/attributes.h"
#include "core/runtime/compare/compared_run.h"

#include <random>

namespace smith {
namespace {

// The pattern is the same for a name in both models, and not the same from one place to the next.
std::string randomPattern(const TrialPlan::Input &input, ValueStyle style)
{
    constexpr std::size_t length = 1004; // whole bytes of any type, and no multiple of usual sizes
    std::mt19937 generator(keyOf(input.name));
    const ElementType::Kind kind = input.type->part().kind;
    return patternOf(*input.type, length, [&]() -> double {
        if (kind == ElementType::Kind::Bool && style == ValueStyle::Zeros)
            return 0;
        if (kind != ElementType::Kind::Float)
            return static_cast<double>(input.isArithmetic && kind != ElementType::Kind::Bool
                                           ? 1 + (generator() % 7)
                                           : generator() % 2);
        const double ordinary = (static_cast<double>(generator() % 2001) - 1000) / 500;
        // The CPU computes most of float16 in float32, so only a fused operator would overflow.
        const bool isNarrow = input.type->bits < 32;
        switch (input.isWeight ? ValueStyle::Ordinary : style) {
        case ValueStyle::Large:
            return ordinary * (isNarrow ? 2 : 60); // Exp overflows from 89 on
        case ValueStyle::FarFromZero:
            return isNarrow ? 2 + ordinary : 293 + (ordinary / 10);
        case ValueStyle::Zeros:
            return 0;
        case ValueStyle::Whole:
            return std::round(ordinary * 4) / 2;
        case ValueStyle::Ordinary:
            break;
        }
        return ordinary;
    });
}

// A rewrite may have changed a weight, so no stand-in will do for it.
std::optional<std::string> storedBytes(const GraphIndex &index, const Region &region,
                                       const TrialPlan::Input &input)
{
    const auto tensor =
        index.storedTensor(index.find(index.graphOf(region.nodes.back()), input.name));
    const auto data = tensor ? dataOf(*tensor) : Failure(Error{});
    if (!data || !data->bytes)
        return std::nullopt;
    auto bytes = data->bytes->slice({0, data->bytes->size()});
    return bytes ? std::optional(*std::move(bytes)) : std::nullopt;
}

// ONNX Runtime then reads past the tensor, and gives other numbers each time.
bool reflectsTooFar(const RegionSide &side, const Region &region, std::size_t setting)
{
    const auto dimsOf = [&](ValueId value) {
        const Inferred *inferred = side.analysis.inferred(side.index, value);
        return inferred == nullptr || inferred->samples.empty()
                   ? Dims()
                   : inferred->samples[std::min(setting, inferred->samples.size() - 1)].dims;
    };
    return std::ranges::any_of(region.nodes, [&](NodeId node) {
        return side.index.node(node).is("Pad") &&
               attributeAs<std::string>(side.index.node(node), "mode") == "reflect" &&
               !std::ranges::equal(
                   dimsOf(side.index.input(node, 0)), dimsOf(side.index.output(node)),
                   [](std::int64_t size, std::int64_t padded) { return padded - size < size; });
    });
}

// Both need the same numbers, whichever node reads an input first and whichever inference knows
// more.
void shareInputs(TrialPlan &oldPlan, TrialPlan &newPlan)
{
    for (TrialPlan::Input &old : oldPlan.inputs) {
        const auto same = std::ranges::find(newPlan.inputs, old.name, &TrialPlan::Input::name);
        if (same == newPlan.inputs.end())
            continue;
        old.isArithmetic = same->isArithmetic = old.isArithmetic && same->isArithmetic;
        if (!old.isWeight && !same->isWeight && old.type == same->type && !old.samples.empty())
            same->samples = old.samples;
    }
}

bool suitsSetting(const TrialPlan &plan, std::size_t setting)
{
    return std::ranges::contains(plan.settings, std::min(setting, plan.elements.size() - 1));
}

std::vector<PartTrials::Attempt> attemptsFor(std::vector<std::size_t> settings,
                                             const TrialPlan &plan, bool isRewritten,
                                             std::uint64_t budget)
{
    const auto elementsAt = [&](std::size_t setting) {
        return plan.elements[std::min(setting, plan.elements.size() - 1)];
    };
    std::vector<PartTrials::Attempt> wanted;
    std::ranges::stable_sort(settings, {}, elementsAt);
    for (const std::size_t setting : settings)
        wanted.push_back({setting});
    // A few elements may miss what the style is there to find.
    constexpr std::uint64_t enoughElements = 256;
    const auto roomy = std::ranges::find_if(
        settings, [&](std::size_t setting) { return elementsAt(setting) >= enoughElements; });
    for (const ValueStyle style :
         {ValueStyle::Large, ValueStyle::FarFromZero, ValueStyle::Zeros, ValueStyle::Whole}) {
        if (isRewritten)
            wanted.push_back({roomy != settings.end() ? *roomy : settings.back(), style});
    }
    std::vector<PartTrials::Attempt> attempts;
    for (std::uint64_t spent = 0; const PartTrials::Attempt &attempt : wanted) {
        if (attempts.empty() || spent + elementsAt(attempt.setting) <= budget) {
            attempts.push_back(attempt);
            spent += elementsAt(attempt.setting);
        }
    }
    return attempts;
}

RunOutcome outcomeOf(const proto::TrialResult::Run &run)
{
    RunOutcome outcome;
    for (const proto::RunnerValue &output : run.output())
        outcome.values.push_back({{}, valueOfOutput(output, nullptr)});
    return outcome;
}

std::string_view describeStyle(ValueStyle style)
{
    return std::array{"", " on large values", " on values far from zero", " on zeros",
                      " on halves and whole numbers"}[std::to_underlying(style)];
}

} // namespace

std::optional<PartTrials> trialsOfPart(RegionSide &before, RegionSide &after,
                                       const RegionPair &pair, std::uint64_t mostElements)
{
    TrialPlan oldPlan = before.maker.planOf(pair.before, mostElements);
    TrialPlan newPlan = after.maker.planOf(pair.after, mostElements);
    std::vector<std::size_t> settings;
    for (std::size_t setting = 0;
         setting < std::max(oldPlan.elements.size(), newPlan.elements.size()); ++setting) {
        if (suitsSetting(oldPlan, setting) && suitsSetting(newPlan, setting) &&
            !reflectsTooFar(before, pair.before, setting))
            settings.push_back(setting);
    }
    if (settings.empty())
        return std::nullopt;
    shareInputs(oldPlan, newPlan);
    constexpr std::uint64_t elementsForVariety = 1U << 20U;
    PartTrials trials{.attempts = attemptsFor(settings, oldPlan, pair.isRewritten,
                                              std::min(mostElements, elementsForVariety))};
    const auto trialOf = [&](RegionSide &side, const Region &region, const TrialPlan &plan) {
        proto::Trial trial;
        trial.set_model(side.maker.modelOf(region));
        trial.set_gives_elements(true);
        trial.set_may_loop(std::ranges::any_of(
            region.nodes, [&](NodeId node) { return side.index.node(node).hasSubgraphs(); }));
        for (const auto &[setting, style] : trials.attempts) {
            *trial.add_attempt() = plan.attemptAt(setting, [&](const TrialPlan::Input &input) {
                auto stored =
                    pair.isRewritten ? storedBytes(side.index, region, input) : std::nullopt;
                return stored ? *std::move(stored) : randomPattern(input, style);
            });
            trials.elements += plan.elements[std::min(setting, plan.elements.size() - 1)];
        }
        return trial;
    };
    trials.before = trialOf(before, pair.before, oldPlan);
    trials.after = trialOf(after, pair.after, newPlan);
    return trials;
}

Result<PartOutcome> judgePart(std::span<const PartTrials::Attempt> attempts,
                              const proto::TrialResult &before, const proto::TrialResult &after)
{
    using Kind = Finding::Kind;
    if (after.has_load_failure() || after.has_crashed())
        return PartOutcome{{Kind::Unknown, "does not run in ONNX Runtime"}};
    PartOutcome outcome{{Kind::Unknown, "did not run by itself before the edit"}};
    for (const auto &[attempt, old, now] : std::views::zip(attempts, before.run(), after.run())) {
        if (old.has_failure() || now.was_stopped() ||
            (now.has_failure() && refusalOf(now.failure()) != Refusal::Invalid))
            continue;
        const std::string_view where = describeStyle(attempt.style);
        if (now.has_failure())
            return PartOutcome{{Kind::Different, formatted("it ran before, and now fails{}: {}",
                                                           where, plainMessageOf(now.failure()))},
                               attempt};
        TRY_ASSIGN(const ComparedRun run,
                   compareRuns(outcomeOf(old), outcomeOf(now),
                               Rounding{.isExtreme = attempt.style != ValueStyle::Ordinary}));
        if (const ComparedValue *value = run.firstDifference())
            return PartOutcome{{Kind::Different, formatted("its results would change{}: {}", where,
                                                           value->deviation->excess)},
                               attempt};
        outcome.finding = {Kind::Same};
    }
    return outcome;
}

} // namespace smith
