#include "core/run/promises/whole_runs.h"

#include "core/base/text.h"
#include "core/graph/graph_index.h"
#include "core/run/inputs.h"
#include "core/run/promises/batch_slices.h"
#include "core/tensor/dimensions.h"

#include <future>

namespace smith {
namespace {

// Random inputs may send a Loop round for ever.
RunOptions boundedRun(bool optimizes = false)
{
    // A run with the optimiser asks only what that makes of the model.
    return {.optimizes = optimizes,
            .sharesBuffers = !optimizes,
            .retriesUnoptimized = false,
            .time = std::chrono::seconds(60),
            .mebibytes = 8192};
}

bool isTooLargeToTry(const NamedValues &inputs)
{
    constexpr std::uint64_t mostElements = 1U << 23U;
    return std::ranges::any_of(
        inputs, [](const NamedValue &input) { return input.value.tensor.count() > mostElements; });
}

class WholeRuns
{
    using Kind = Evidence::Kind;

public:
    WholeRuns(const Ref<Model> &before, const Ref<Model> &after, const Progress &progress)
        : m_before(before), m_after(after), m_index(*after), m_quiet{progress.stop}
    {
        for (const NodeId id : m_index.allNodes()) {
            const Node &node = m_index.node(id);
            m_isRandom = m_isRandom || m_index.isRandom(id);
            m_readsSizes = m_readsSizes || factsOf(node.key()).has(Trait::ReadsOnlyShape);
            m_leeway.isQuantized = m_leeway.isQuantized || node.key().name == "QuantizeLinear";
        }
    }

    Result<Evidence> onSameInputs()
    {
        if (m_isRandom)
            return Evidence{Kind::Unknown, "the model draws random numbers"};
        const std::vector<WantedInput> wanted = wantedInputs(m_before);
        const InputSizes usual = likelyRunSizes(wanted);
        InputSizes odd = usual;
        for (std::int64_t &size : odd | std::views::values)
            size = size == 0 ? 0 : size + 3 - (size % 2);
        TRY_ASSIGN(Evidence first, compareAt(wanted, usual));
        if (first.kind == Kind::Different || usual == odd)
            return first;
        TRY_ASSIGN(Evidence second, compareAt(wanted, odd));
        if (second.kind == Kind::Unknown)
            return first;
        if (first.kind == Kind::Same && second.kind == Kind::Same)
            second.text += " at two sizes";
        return second;
    }

    Result<Evidence> sampleBySample()
    {
        constexpr double mostInputElements = 1U << 25U;
        if (m_isRandom)
            return Evidence{Kind::Unknown, "the model draws random numbers"};
        const BatchPairing pairing = pairBatches(*m_before, *m_after);
        const bool isGrown = pairing.newSize >= pairing.oldSize;
        const std::int64_t few = std::min(pairing.oldSize, pairing.newSize);
        const std::int64_t many = std::max(pairing.oldSize, pairing.newSize);
        const std::vector<WantedInput> wanted = wantedInputs(isGrown ? m_after : m_before);
        InputChoices choices;
        double elements = 0;
        for (const WantedInput &input : wanted) {
            if (const auto axis = pairing.axes.find(input.declaration->name());
                axis != pairing.axes.end()) {
                if (const auto name =
                        openSizeName(*input.declaration, static_cast<int>(axis->second)))
                    choices.sizes[*name] = many;
            }
            double count = 1;
            for (const Dimension &size :
                 input.declaration->proto().type().tensor_type().shape().dim())
                count *= std::max(static_cast<double>(size.dim_value()), 1.0);
            elements += count;
        }
        if (elements > mostInputElements)
            return Evidence{Kind::Unknown, "a batch of that size is too large to try"};
        const auto inputs = makeInputs(wanted, choices, m_quiet);
        if (!inputs)
            return unknownBecause(inputs.error());

        auto pending = std::async(std::launch::async, [&] {
            return runModel(isGrown ? m_after : m_before, inputs->values, boundedRun(), m_quiet);
        });
        std::vector<std::pair<std::int64_t, Result<RunOutcome>>> parts;
        for (const std::int64_t start : std::set<std::int64_t>{0, many - few}) {
            TRY_ASSIGN(const NamedValues slices,
                       samplesOfInputs(inputs->values, pairing, start, few));
            parts.emplace_back(
                start, runModel(isGrown ? m_before : m_after, slices, boundedRun(), m_quiet));
        }
        const Result<RunOutcome> whole = pending.get();
        for (const auto &[start, part] : parts) {
            const auto narrowed = [&](const RunValue &all, const RunValue &some) {
                return samplesOfOutput(all, some, start, few, many);
            };
            TRY_ASSIGN(Evidence evidence, judge(isGrown ? part : whole, isGrown ? whole : part,
                                                isGrown, narrowed, few != many));
            if (evidence.kind != Kind::Same)
                return evidence;
        }
        if (few == many)
            return Evidence{Kind::Same, std::format("a batch of {} gives the same results", few)};
        return Evidence{Kind::Same,
                        std::format("each sample gives the same in a batch of {} as in one of {}",
                                    pairing.newSize, pairing.oldSize)};
    }

private:
    using Narrowing = std::function<Result<RunValue>(const RunValue &, const RunValue &)>;

    static Result<Evidence> unknownBecause(const Error &error)
    {
        if (error.code == ErrorCode::Cancelled)
            return Failure(error);
        return Evidence{Kind::Unknown, error.message};
    }

    Result<Evidence> compareAt(std::span<const WantedInput> wanted, const InputSizes &sizes)
    {
        const auto inputs = makeInputs(wanted, {.preferredSizes = sizes}, m_quiet);
        if (!inputs)
            return unknownBecause(inputs.error());
        if (isTooLargeToTry(inputs->values))
            return Evidence{Kind::Unknown, "its inputs are too large to run it for each edit"};
        auto pending = std::async(std::launch::async, [&] {
            return runModel(m_before, inputs->values, boundedRun(), m_quiet);
        });
        const auto now = runModel(m_after, inputs->values, boundedRun(), m_quiet);
        return judge(
            pending.get(), now, true, [](const RunValue &all, const RunValue &) { return all; },
            false);
    }

    // `narrowed` takes the part of the larger side's result that the other has.
    Result<Evidence> judge(const Result<RunOutcome> &old, const Result<RunOutcome> &now,
                           bool isNewLarger, const Narrowing &narrowed, bool hasOtherSizes) const
    {
        if (!old || !now)
            return unknownBecause(old ? now.error() : old.error());
        if (old->failure)
            return Evidence{Kind::Unknown,
                            "the model did not run on random inputs before the edit: " +
                                describeFailure(*old->failure)};
        if (now->failure)
            return now->failure->isModelsFault
                       ? Evidence{Kind::Different,
                                  "the model ran before, and now fails: " + now->failure->message,
                                  now->failure->node}
                       : Evidence{Kind::Unknown, describeFailure(*now->failure)};
        for (const auto &[before, after] : std::views::zip(old->values, now->values)) {
            // Such a result may be the batch size itself.
            if (hasOtherSizes && m_readsSizes && after.value.kind == RunValue::Kind::Tensor &&
                after.value.tensor.type->isInteger() && after.value.tensor.dims.size() <= 1 &&
                after.value.tensor.dims == before.value.tensor.dims)
                continue;
            TRY_ASSIGN(const RunValue part, isNewLarger ? narrowed(after.value, before.value)
                                                        : narrowed(before.value, after.value));
            TRY_ASSIGN(const auto difference,
                       differenceBeyondRounding(isNewLarger ? before.value : part,
                                                isNewLarger ? part : after.value, m_leeway));
            if (!difference)
                continue;
            const NodeId producer = m_index.producer(m_index.find(m_index.mainGraph(), after.name));
            return Evidence{
                Kind::Different,
                std::format("the output {} would change: {}", printable(after.name), *difference),
                producer ? m_index.node(producer).id : 0};
        }
        const auto saysNothing = [](const NamedValue &output) {
            return compareValues(output.value, output.value, {})
                       .transform(&Comparison::agreement) == Agreement::Inconclusive;
        };
        if (std::ranges::all_of(old->values, saysNothing))
            return Evidence{Kind::Unknown, "on random inputs its results are empty or not finite"};
        return Evidence{Kind::Same, "the whole model"};
    }

    const Ref<Model> &m_before;
    const Ref<Model> &m_after;
    const GraphIndex m_index;
    const Progress m_quiet;
    Leeway m_leeway{
        1e-3}; // errors grow from layer to layer, so the whole gets more room than a part
    bool m_isRandom = false;
    bool m_readsSizes = false;
};

} // namespace

Result<Evidence> compareWholeModels(const Ref<Model> &before, const Ref<Model> &after,
                                    const Progress &progress)
{
    return WholeRuns(before, after, progress).onSameInputs();
}

Result<Evidence> compareSampleBySample(const Ref<Model> &before, const Ref<Model> &after,
                                       const Progress &progress)
{
    return WholeRuns(before, after, progress).sampleBySample();
}

Result<std::optional<RunFailure>>
newFailureWhenOptimized(const Ref<Model> &before, const Ref<Model> &after, const Progress &progress)
{
    const auto failureOf = [&](const Ref<Model> &model) -> std::optional<RunFailure> {
        const auto outcome =
            makeInputs(wantedInputs(model), {}).and_then([&](const RunInputs &inputs) {
                return isTooLargeToTry(inputs.values)
                           ? RunOutcome()
                           : runModel(model, inputs.values, boundedRun(true), {progress.stop});
            });
        return outcome ? outcome->failure : std::nullopt;
    };
    const auto failure = failureOf(after);
    const bool isNew = failure && !failureOf(before);
    TRY(progress.advance(0, 0));
    return isNew ? failure : std::nullopt;
}

} // namespace smith
