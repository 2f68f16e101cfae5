#include "core/runtime/compare/verify.h"

#include "core/base/text.h"
#include "core/model/edge_steps.h"
#include "core/model/scope.h"
#include "core/runtime/compare/added_edge_steps.h"
#include "core/runtime/compare/divergence.h"
#include "core/runtime/compare/paired_runs.h"
#include "core/runtime/inputs/samples.h"
#include "core/runtime/inputs/telling_samples.h"

#include <deque>

namespace smith {
namespace {

Ref<ValueInfo> inputNamed(const Model &model, std::string_view name)
{
    const auto found =
        name.empty() ? std::vector<std::size_t>() : positionsNamed(model.graph->inputs, name);
    return found.empty() ? nullptr : model.graph->inputs[found.front()];
}

// The new input, with the sizes that the old one fixes. Its type is the wider one, so that rounding
// shows; but random values have to be integers if one side takes only those.
Ref<ValueInfo> sharedInput(const ValueInfo &before, const ValueInfo &after, bool isGiven,
                           InputSizes &sizes)
{
    const auto &old = before.proto().type().tensor_type();
    const auto &now = after.proto().type().tensor_type();
    for (int axis = 0;
         old.shape().dim_size() == now.shape().dim_size() && axis < now.shape().dim_size();
         ++axis) {
        if (const auto name = openSizeName(after, axis); name && !openSizeName(before, axis))
            sizes.try_emplace(*name, old.shape().dim(axis).dim_value());
    }
    const ElementType *oldType = findElementType(old.elem_type());
    const ElementType *newType = findElementType(now.elem_type());
    const auto width = [](const ElementType *type) {
        return std::pair(type->kind == ElementType::Kind::Float, type->bits);
    };
    if (oldType == nullptr || newType == nullptr)
        return std::make_shared<const ValueInfo>(after);
    const bool takesWider = isGiven || (width(oldType).first && width(newType).first);
    return changedCopy(after, [&](ValueInfo &copy) {
        if ((width(oldType) > width(newType)) == takesWider)
            copy.mutableProto().mutable_type()->mutable_tensor_type()->set_elem_type(oldType->code);
    });
}

bool hasExchangedOutputs(const Verification &verification)
{
    const auto isAlone = [&](bool isNew) {
        return std::ranges::any_of(verification.values, [&](const ComparedValue &output) {
            return !output.deviation && output.isNew == isNew;
        });
    };
    return isAlone(true) && isAlone(false);
}

class Verifier
{
public:
    Verifier(const ModelDiff &diff, const AddedEdgeSteps &steps, Tolerance tolerance,
             const Progress &progress)
        : m_diff(diff),
          m_outputs(steps.outputs),
          m_preprocessedInputs(steps.preprocessedInputs),
          m_progress(progress),
          m_quiet{progress.stop}
    {
        m_result.tolerance = tolerance;
    }

    Verification &result() { return m_result; }

    Result<> addLayers()
    {
        TRY_ASSIGN(m_result.layers,
                   compareLayers({m_diff.before, m_oldInputs}, {m_diff.after, m_result.newInputs},
                                 namesByDiff(m_diff), m_progress));
        return {};
    }

    Result<> prepare(InputChoices choices)
    {
        TRY(makeSharedInputs(std::move(choices)));
        return feedPreprocessed();
    }
    const NamedValues &oldInputs() const { return m_oldInputs; }

    Result<> takeOld(RunOutcome outcome)
    {
        m_old = std::move(outcome);
        return feedCuts(m_old);
    }

    Result<> takeNew(const RunOutcome &outcome)
    {
        m_result.results = outcome.values;
        ComparedRun &compared = m_result;
        TRY_ASSIGN(compared, compareRuns(m_old, outcome, m_result.tolerance, m_outputs, m_quiet));
        return m_old.failure || m_result.verdict() == Agreement::Different ? Result<>()
                                                                           : findUntakenEdit();
    }

    Result<> findWhereTheyPart()
    {
        if (m_old.failure || m_result.verdict() != Agreement::Different)
            return {};
        std::vector<std::string> differing;
        for (const ComparedValue &output : m_result.values) {
            if (output.agreement() == Agreement::Different)
                differing.push_back(output.name);
        }
        TRY_ASSIGN(m_result.divergence,
                   findDivergence({m_diff, m_oldInputs, m_result.newInputs, m_result.tolerance},
                                  differing, m_quiet));
        TRY_ASSIGN(const ComparedRun fairly,
                   compareRuns(m_old, {m_result.newFailure, m_result.results},
                               roundingOfWhole(GraphIndex(*m_diff.after)), m_outputs, m_quiet));
        m_result.isRounding = fairly.agreement() == Agreement::Close;
        return {};
    }

private:
    Result<> makeSharedInputs(InputChoices choices)
    {
        struct Takers
        {
            Ref<ValueInfo> before, after;
        };
        std::vector<WantedInput> wanted;
        std::vector<Takers> takers;
        for (const auto &[old, now] : m_diff.inputs) {
            Takers both{inputNamed(*m_diff.before, old), inputNamed(*m_diff.after, now)};
            if (both.before && both.after && m_preprocessedInputs.contains(now))
                m_preprocessed.emplace_back(std::exchange(both.before, nullptr),
                                            formatted("{}{}", now, preprocessedSuffix));
            else if (!old.empty() && !both.before) {
                // The old model computes it.
                choices.files.erase(std::string(now));
                choices.typed.erase(std::string(now));
                for (const std::string &size :
                     likelyRunSizes(std::array{WantedInput{both.after}}) | std::views::keys)
                    choices.sizes.erase(size);
                continue;
            }
            if (!both.before && !both.after)
                return fail(ErrorCode::Refused, "an input has no name");
            takers.push_back(both);
            if (both.before && both.after)
                wanted.push_back({sharedInput(*both.before, *both.after,
                                              !choices.folder.empty() ||
                                                  choices.files.contains(both.after->name()) ||
                                                  choices.typed.contains(both.after->name()),
                                              choices.sizes),
                                  m_diff.after});
            else
                wanted.push_back(both.after ? WantedInput{both.after, m_diff.after}
                                            : WantedInput{both.before, m_diff.before});
        }
        TRY_ASSIGN(m_result.inputs, makeInputs(wanted, choices, m_quiet));
        for (const auto &[both, made] : std::views::zip(takers, m_result.inputs.values)) {
            for (const auto &[taker, list] :
                 {std::pair{both.before, &m_oldInputs}, {both.after, &m_result.newInputs}}) {
                if (!taker)
                    continue;
                const auto fitted = fittedInput(made.value, *taker, m_quiet);
                if (!fitted)
                    return fail(ErrorCode::Refused,
                                "the two models cannot be given the same {}: {}. A size that is "
                                "symbolic in one of them would do",
                                inQuotes(made.name), fitted.error().message);
                if (fitted->tensor.type != made.value.tensor.type)
                    m_result.inputs.description +=
                        formatted(", {} converted from {} to {} for the {} model",
                                  printable(made.name), made.value.tensor.type->name,
                                  fitted->tensor.type->name, list == &m_oldInputs ? "old" : "new");
                list->push_back({taker->name(), *fitted});
            }
        }
        return {};
    }

    // The old model gets what the new one's steps make of the input.
    Result<> feedPreprocessed()
    {
        for (const auto &[input, value] : m_preprocessed) {
            TRY_ASSIGN(const RunOutcome outcome,
                       runModel(m_diff.after, m_result.newInputs,
                                {.probes = {{m_diff.after->graph->id, value}},
                                 .givesOutputs = false,
                                 .optimizes = false},
                                m_quiet));
            if (outcome.failure)
                return fail(ErrorCode::Refused, "the new model's preprocessing does not run: {}",
                            describeFailure(*outcome.failure));
            m_oldInputs.push_back({input->name(), outcome.values.front().value});
            m_result.inputs.description +=
                formatted(", {} preprocessed for the old model", printable(input->name()));
        }
        return {};
    }

    // A model that now starts in the middle gets what the old one had there.
    Result<> feedCuts(const RunOutcome &before)
    {
        for (const auto &[old, now] : m_diff.inputs) {
            if (old.empty() || now.empty() || inputNamed(*m_diff.before, old))
                continue;
            if (before.failure)
                return fail(ErrorCode::Refused,
                            "the old model does not run, so there is no value for {}: {}",
                            inQuotes(now), describeFailure(*before.failure));
            m_result.newInputs.push_back(
                {std::string(now),
                 std::ranges::find(before.values, old, &NamedValue::name)->value});
        }
        return {};
    }

    // Results that agree say nothing of a branch that these inputs do not take.
    Result<> findUntakenEdit()
    {
        constexpr std::size_t mostProbes = 32;
        const Model &model = *m_diff.after;
        const auto ids = m_diff.differences | std::views::transform(&Difference::node) |
                         std::ranges::to<std::vector>();
        std::vector<NodePath> inner = locateNodes(model, ids);
        std::erase_if(inner, [&](const NodePath &path) {
            return path.graph.steps.empty() || nodeAt(model, path).firstOutput().empty();
        });
        RunOptions options{.givesOutputs = false, .optimizes = false, .sharesBuffers = false};
        for (const NodePath &path : inner | std::views::take(mostProbes))
            options.probes.push_back(
                {graphAt(model, path.graph).id, std::string(nodeAt(model, path).firstOutput())});
        // Not every value can be led out, and then nothing more is known.
        const RunOutcome outcome =
            inner.empty() ? RunOutcome()
                          : runModel(m_diff.after, m_result.newInputs, options, m_quiet)
                                .value_or(RunOutcome());
        for (const auto &[path, probed] : std::views::zip(inner, outcome.values)) {
            if (probed.value.kind == RunValue::Kind::Tensor && probed.value.tensor.count() == 0)
                m_result.untaken = nodeLabel(model, path);
        }
        return m_progress.advance(0, 0);
    }

    const ModelDiff &m_diff;
    const ModelDiff::NamePairs &m_outputs;
    const std::set<std::string_view> &m_preprocessedInputs;
    const Progress &m_progress;
    const Progress m_quiet;
    Verification m_result;
    std::vector<std::pair<Ref<ValueInfo>, std::string>> m_preprocessed;
    NamedValues m_oldInputs;
    RunOutcome m_old;
};

// A model that was cut has ends that the other has only as inner values.
std::pair<RunOptions, RunOptions> optionsForEnds(const ModelDiff &diff,
                                                 const ModelDiff::NamePairs &outputs, Depth depth)
{
    RunOptions ofOld{.optimizes = false, .sharesBuffers = false};
    for (const ModelDiff::NamePairs *pairs : {&outputs, &diff.inputs}) {
        for (const auto &[old, now] : *pairs) {
            if (!old.empty() && !now.empty() &&
                (pairs == &outputs || !inputNamed(*diff.before, old)))
                ofOld.probes.push_back({diff.before->graph->id, std::string(old)});
        }
    }
    RunOptions ofNew{.optimizes = false, .sharesBuffers = depth == Depth::Outputs};
    for (const std::string_view now : outputs | std::views::values) {
        if (!now.empty() && positionsNamed(diff.after->graph->outputs, now).empty())
            ofNew.probes.push_back({diff.after->graph->id, std::string(now)});
    }
    return {ofOld, ofNew};
}

// After the usual random inputs come those with padding, a past and the other branches.
std::vector<InputChoices> furtherSamples(const Ref<Model> &model, const InputChoices &choices)
{
    constexpr std::size_t mostFurther = 2;
    std::vector<InputChoices> further;
    if (!choices.files.empty() || !choices.folder.empty() || !choices.typed.empty())
        return further;
    for (const InputChoices &telling :
         tellingSamples(model) | std::views::drop(1) | std::views::take(mostFurther)) {
        InputChoices &sample = further.emplace_back(choices);
        sample.preferredSizes = telling.preferredSizes;
        sample.style = telling.style;
    }
    return further;
}

auto badnessOf(const Verification &found)
{
    double error = 0;
    for (const ComparedValue &output : found.values)
        error = std::max(error, output.deviation.value_or(Deviation()).measured.largestError);
    return std::pair(found.verdict(), error);
}

// A further sample counts only where it finds a difference, or reaches what the usual one did not.
bool tellsMore(const Verification &further, const Verification &usual)
{
    if (further.oldFailure || usual.verdict() == Agreement::Different)
        return false;
    if (further.verdict() == Agreement::Different)
        return true;
    if (further.verdict() == Agreement::Inconclusive)
        return false;
    return !usual.untaken.empty() ||
           (usual.verdict() == Agreement::Identical && further.verdict() == Agreement::Close);
}

} // namespace

Agreement Verification::verdict() const
{
    if (!oldFailure && !newFailure && divergence && divergence->isByChance)
        return Agreement::Inconclusive;
    return hasExchangedOutputs(*this) || !untaken.empty()
               ? std::max(agreement(), Agreement::Inconclusive)
               : agreement();
}

Result<Verification> verifyModels(const ModelDiff &diff, const InputChoices &choices,
                                  Tolerance tolerance, const Progress &progress, Depth depth)
{
    const Progress quiet{progress.stop};
    TRY_ASSIGN(const Samples samples, samplesOf(choices).and_then(spreadSamples));
    const std::size_t asked = samples.choices.size();
    std::vector<InputChoices> all = samples.choices;
    all.append_range(furtherSamples(diff.after, choices));
    const AddedEdgeSteps steps = addedEdgeSteps(diff);
    std::deque<Verifier> verifiers;
    std::vector<NamedValues> inputs;
    for (const InputChoices &sample : all) {
        const Result<> prepared =
            verifiers.emplace_back(diff, steps, tolerance, progress).prepare(sample);
        if (!prepared && verifiers.size() <= asked)
            return Failure(prepared.error());
        if (prepared)
            inputs.push_back(verifiers.back().oldInputs());
        else
            verifiers.pop_back();
    }
    const auto [ofOld, ofNew] = optionsForEnds(diff, steps.outputs, depth);
    TRY_ASSIGN(std::vector<RunOutcome> olds, runOnEach(diff.before, inputs, ofOld, quiet));
    TRY(progress.advance(1, 4));
    std::vector<Verifier *> running;
    inputs.clear();
    for (auto &&[verifier, old] : std::views::zip(verifiers, olds)) {
        if (old.failure && running.size() >= asked)
            continue;
        TRY(verifier.takeOld(std::move(old)));
        running.push_back(&verifier);
        inputs.push_back(verifier.result().newInputs);
    }
    TRY_ASSIGN(const std::vector<RunOutcome> news, runOnEach(diff.after, inputs, ofNew, quiet));
    TRY(progress.advance(2, 4));
    Verifier *worst = running.front();
    for (std::size_t index = 0; Verifier *verifier : running) {
        TRY(verifier->takeNew(news[index]));
        if (index++ < asked ? badnessOf(verifier->result()) > badnessOf(worst->result())
                            : tellsMore(verifier->result(), worst->result()))
            worst = verifier;
    }
    TRY(worst->findWhereTheyPart());
    if (depth == Depth::Layers)
        TRY(worst->addLayers());
    worst->result().sampleCount = asked;
    worst->result().skipped = samples.skipped;
    return std::move(worst->result());
}

std::string verdictOf(const Verification &verification)
{
    if (verification.oldFailure)
        return verification.newFailure ? "Inconclusive: neither model runs"
                                       : "The new model runs, and the old one does not";
    if (verification.newFailure)
        return "The old model runs, and the new one does not";
    const auto isCompared = [](const ComparedValue &output) {
        return output.deviation.has_value();
    };
    if (std::ranges::none_of(verification.values, isCompared))
        return "Inconclusive: the models have no output in common";
    if (verification.divergence && verification.divergence->isByChance)
        return "Inconclusive: the model draws random numbers";
    if (!verification.untaken.empty())
        return "Inconclusive: these inputs do not reach " + verification.untaken;
    const std::string subject = std::ranges::all_of(verification.values, isCompared)
                                    ? "The results"
                                    : "The results that both have";
    switch (verification.verdict()) {
    case Agreement::Identical:
        return subject + " are identical";
    case Agreement::Close:
        return subject + " agree within the tolerance";
    case Agreement::Inconclusive:
        return hasExchangedOutputs(verification)
                   ? "Inconclusive: an output was exchanged for another"
                   : "Inconclusive: a result is empty or not finite on both sides";
    case Agreement::Different:
        break;
    }
    return verification.isRounding ? "The results differ, but by no more than rounding explains"
                                   : "The results differ";
}

std::string describeSamples(const Verification &verification)
{
    return verification.inputs.description +
           (verification.sampleCount > 1
                ? ", the worst of " + counted(verification.sampleCount, "sample")
                : "") +
           (verification.skipped.empty()
                ? ""
                : formatted(" [{}]", describeSkipped(verification.skipped)));
}

std::string conditionsOf(const Verification &verification)
{
    return formatted("on {}; tolerance {:g} absolute, {:g} relative", describeSamples(verification),
                     verification.tolerance.absolute, verification.tolerance.relative);
}

std::string describeOutput(const ComparedValue &output)
{
    if (!output.deviation)
        return output.isNew ? "only in the new model" : "only in the old model";
    return describeComparison(output.deviation->measured);
}

} // namespace smith
