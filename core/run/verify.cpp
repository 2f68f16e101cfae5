#include "core/run/verify.h"

#include "core/base/text.h"
#include "core/model/scope.h"

namespace smith {
namespace {

using Counterparts = std::span<const ModelDiff::Counterpart>;

Ref<ValueInfo> inputNamed(const Model &model, std::string_view name)
{
    const auto found =
        name.empty() ? std::vector<std::size_t>() : positionsNamed(model.graph->inputs, name);
    return found.empty() ? nullptr : model.graph->inputs[found.front()];
}

// The new input, narrowed to what the old one takes too.
Ref<ValueInfo> sharedInput(const ValueInfo &before, const ValueInfo &after, InputSizes &sizes)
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
    return changedCopy(after, [&](ValueInfo &copy) {
        if (oldType != nullptr && newType != nullptr && width(oldType) < width(newType))
            copy.mutableProto().mutable_type()->mutable_tensor_type()->set_elem_type(oldType->code);
    });
}

bool drawsRandomNumbers(const Node &node)
{
    return node.op().starts_with("Random") || node.op() == "Bernoulli" ||
           node.op() == "Multinomial";
}

class Verifier
{
public:
    Verifier(const ModelDiff &diff, Verification &result, const Progress &progress)
        : m_diff(diff), m_result(result), m_progress(progress), m_quiet{progress.stop}
    {}

    Result<> run(InputChoices choices)
    {
        TRY(makeSharedInputs(std::move(choices)));
        RunOptions options{.givesOutputs = false, .optimizes = false};
        for (const ModelDiff::NamePairs *pairs : {&m_diff.outputs, &m_diff.inputs}) {
            for (const auto &[old, now] : *pairs) {
                if (!old.empty() && !now.empty() &&
                    (pairs == &m_diff.outputs || !inputNamed(*m_diff.before, old)))
                    options.probes.push_back({m_diff.before->graph->id, std::string(old)});
            }
        }
        TRY_ASSIGN(const RunOutcome before,
                   options.probes.empty() ? RunOutcome()
                                          : runModel(m_diff.before, m_oldInputs, options, m_quiet));
        m_result.oldFailure = before.failure;
        TRY(m_progress.advance(1, 4));
        TRY(feedCuts(before));
        TRY_ASSIGN(const RunOutcome after,
                   runModel(m_diff.after, m_result.newInputs, {.optimizes = false}, m_quiet));
        m_result.newFailure = after.failure;
        m_result.results = after.values;
        TRY(m_progress.advance(2, 4));
        if (!before.failure && !after.failure)
            TRY(compareOutputs(before, after));
        return !before.failure && m_result.agreement() == Agreement::Different ? findParting()
                                                                               : Result<>();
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
            const Takers both{inputNamed(*m_diff.before, old), inputNamed(*m_diff.after, now)};
            if (!old.empty() && !both.before) {
                // The old model computes it.
                choices.files.erase(std::string(now));
                choices.typed.erase(std::string(now));
                for (const std::string &size :
                     likelyRunSizes(std::array{WantedInput{both.after}}) | std::views::keys)
                    choices.sizes.erase(size);
                continue;
            }
            takers.push_back(both);
            if (both.before && both.after)
                wanted.push_back(
                    {sharedInput(*both.before, *both.after, choices.sizes), m_diff.after});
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
                    return failIn(
                        std::format("the two models cannot be given the same {}; in the old one",
                                    inQuotes(made.name)),
                        fitted.error());
                list->push_back({taker->name(), *fitted});
            }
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

    Result<> compareOutputs(const RunOutcome &before, const RunOutcome &after)
    {
        for (const auto &[old, now] : m_diff.outputs) {
            Verification::Output &output = m_result.outputs.emplace_back(
                std::string(now.empty() ? old : now), std::nullopt, !now.empty());
            if (!old.empty() && !now.empty()) {
                TRY_ASSIGN(
                    output.comparison,
                    compareValues(std::ranges::find(before.values, old, &NamedValue::name)->value,
                                  std::ranges::find(after.values, now, &NamedValue::name)->value,
                                  m_result.tolerance, m_quiet));
            }
        }
        return {};
    }

    // Nothing can part before the first node that differs, if only nodes of the main graph do.
    Counterparts suspects() const
    {
        std::unordered_map<RecordId, bool> isSuspect;
        for (const Ref<Node> &node : m_diff.after->graph->nodes)
            isSuspect[node->id] = drawsRandomNumbers(*node) || node->hasSubgraphs();
        for (const Difference &difference : m_diff.differences) {
            if (!isSuspect.contains(difference.node))
                return m_diff.counterparts;
            isSuspect[difference.node] = true;
        }
        const auto first = std::ranges::find_if(
            m_diff.counterparts, [&](const auto &pair) { return isSuspect[pair.node]; });
        return {first, m_diff.counterparts.end()};
    }

    // In growing batches: the first suspect is usually the one, and all values at once may not fit.
    Result<> findParting()
    {
        constexpr std::size_t largestBatch = 512;
        Counterparts rest = suspects();
        for (std::size_t size = 8; !rest.empty() && !m_result.parting;) {
            const Counterparts batch = rest.first(std::min(size, rest.size()));
            TRY_ASSIGN(const bool hasRun, lookAt(batch));
            if (hasRun) {
                rest = rest.subspan(batch.size());
                size = std::min(size * 4, largestBatch);
            } else if (batch.size() > 1) {
                rest = batch; // what fails is among these
                size = batch.size() / 2;
            } else {
                break;
            }
        }
        return {};
    }

    // Returns whether both models ran that far.
    Result<bool> lookAt(Counterparts batch)
    {
        RunOptions olds{.givesOutputs = false, .optimizes = false};
        RunOptions news = olds;
        for (const ModelDiff::Counterpart &pair : batch) {
            olds.probes.push_back({m_diff.before->graph->id, std::string(pair.before)});
            news.probes.push_back({m_diff.after->graph->id, std::string(pair.after)});
        }
        TRY_ASSIGN(const RunOutcome after,
                   runModel(m_diff.after, m_result.newInputs, news, m_quiet));
        TRY_ASSIGN(const RunOutcome before,
                   after.failure ? after : runModel(m_diff.before, m_oldInputs, olds, m_quiet));
        TRY(m_progress.advance(3, 4));
        for (const auto &[pair, old, now] : std::views::zip(batch, before.values, after.values)) {
            TRY_ASSIGN(const Comparison comparison,
                       compareValues(old.value, now.value, m_result.tolerance, m_quiet));
            if (comparison.agreement() == Agreement::Different) {
                const NodePath path = locateNodes(*m_diff.after, std::array{pair.node}).front();
                m_result.parting = {pair.node, nodeLabel(*m_diff.after, path),
                                    describeComparison(comparison)};
                break;
            }
        }
        return !before.failure;
    }

    const ModelDiff &m_diff;
    Verification &m_result;
    const Progress &m_progress;
    const Progress m_quiet;
    NamedValues m_oldInputs;
};

} // namespace

Agreement Verification::agreement() const
{
    if (oldFailure || newFailure)
        return oldFailure && newFailure ? Agreement::Inconclusive : Agreement::Different;
    std::optional<Agreement> worst;
    for (const Output &output : outputs)
        worst = std::max(worst, output.comparison.transform(&Comparison::agreement));
    return worst.value_or(Agreement::Inconclusive);
}

Result<Verification> verifyModels(const ModelDiff &diff, InputChoices choices, Tolerance tolerance,
                                  const Progress &progress)
{
    Verification result{tolerance};
    TRY(Verifier(diff, result, progress).run(std::move(choices)));
    return result;
}

std::string verdictOf(const Verification &verification)
{
    if (verification.oldFailure)
        return verification.newFailure ? "Inconclusive: neither model runs"
                                       : "The new model runs, and the old one does not";
    if (verification.newFailure)
        return "The old model runs, and the new one does not";
    const auto isCompared = [](const Verification::Output &output) {
        return output.comparison.has_value();
    };
    if (std::ranges::none_of(verification.outputs, isCompared))
        return "Inconclusive: the models have no output in common";
    const std::string subject = std::ranges::all_of(verification.outputs, isCompared)
                                    ? "The results"
                                    : "The results that both have";
    switch (verification.agreement()) {
    case Agreement::Identical:
        return subject + " are identical";
    case Agreement::Close:
        return subject + " agree within the tolerance";
    case Agreement::Inconclusive:
        return "Inconclusive: results are not finite on both sides";
    case Agreement::Different:
        break;
    }
    return "The results differ";
}

std::string conditionsOf(const Verification &verification)
{
    return std::format("on {}; tolerance {:g} absolute, {:g} relative",
                       verification.inputs.description, verification.tolerance.absolute,
                       verification.tolerance.relative);
}

std::string describeOutput(const Verification::Output &output)
{
    if (!output.comparison)
        return output.isNew ? "only in the new model" : "only in the old model";
    return describeComparison(*output.comparison);
}

} // namespace smith
