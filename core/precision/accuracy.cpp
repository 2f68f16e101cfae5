#include "core/precision/accuracy.h"

#include "core/base/text.h"
#include "core/graph/topological_order.h"
#include "core/model/scope.h"
#include "core/run/inputs.h"
#include "core/run/judge/paired_runs.h"

#include <cmath>

namespace smith {
namespace {

void addFloats(const Comparison &found, std::size_t sample, Accuracy &accuracy)
{
    const double error =
        found.largestError / (found.largestMagnitude > 0 ? found.largestMagnitude : 1);
    if (error > accuracy.error || found.notFiniteInOne > 0)
        accuracy.worstSample = sample;
    accuracy.error = std::max(accuracy.error, error);
    accuracy.cosine =
        std::min(accuracy.cosine, found.cosine().value_or(found.squaresBefore > 0 ? 0 : 1));
    if (const auto [least, most] = std::minmax(found.squaresBefore, found.squaresAfter); least > 0)
        accuracy.largestFactor = std::max(accuracy.largestFactor, std::sqrt(most / least));
    accuracy.isFinite = accuracy.isFinite && found.notFiniteInOne == 0;
    accuracy.hasMeasured = accuracy.hasMeasured || found.measured + found.notFiniteInOne > 0;
}

bool haveSameShape(const RunValue &one, const RunValue &other)
{
    return one.tensor.dims == other.tensor.dims &&
           std::ranges::equal(one.items, other.items, haveSameShape);
}

} // namespace

Result<NamedValues> inputsFor(const Model &model, NamedValues inputs)
{
    for (NamedValue &input : inputs) {
        for (const std::size_t position : positionsNamed(model.graph->inputs, input.name)) {
            TRY_ASSIGN(input.value, fittedInput(input.value, *model.graph->inputs[position]));
        }
    }
    return inputs;
}

Result<Accuracy> measureAccuracy(const Ref<Model> &model, std::span<const Reference> references,
                                 const Progress &progress, bool optimizes)
{
    std::vector<NamedValues> samples;
    for (const Reference &reference : references) {
        TRY_ASSIGN(samples.emplace_back(), inputsFor(*model, reference.inputs));
    }
    TRY_ASSIGN(const Outcomes outcomes, runSide({model,
                                                 samples,
                                                 {.optimizes = optimizes,
                                                  .sharesBuffers = false,
                                                  .time = timeToRun(*model) * std::ssize(samples)}},
                                                progress));
    Accuracy accuracy;
    struct Integers
    {
        std::uint64_t all = 0;
        std::uint64_t changed = 0;
    };
    std::map<std::string, Integers> integers;
    for (const auto &[sample, reference] : references | std::views::enumerate) {
        const RunOutcome &outcome = outcomes[static_cast<std::size_t>(sample)];
        if (outcome.failure)
            return Accuracy{outcome.failure};
        absl::flat_hash_map<std::string_view, const RunValue *> results;
        for (const NamedValue &result : outcome.values)
            results[result.name] = &result.value;
        for (const NamedValue &old : reference.outputs) {
            const RunValue &now = *results.at(old.name);
            const bool isLoud = reference.source == Reference::Source::Loud;
            if (isLoud && !haveSameShape(old.value, now))
                continue;
            if (!haveSameShape(old.value, now)) {
                accuracy.changedShape =
                    std::format("the output {} went from {} to {}", printable(old.name),
                                describeType(old.value), describeType(now));
                continue;
            }
            TRY_ASSIGN(const Comparison found, compareValues(old.value, now, {}, progress));
            // A detector finds nothing in noise, and what is left of its scores is rounding.
            const bool isAllButZero =
                reference.source == Reference::Source::Random && found.measured > 0 &&
                found.largestMagnitude > 0 &&
                std::max(found.largestMagnitude, found.largestError) < smallestTellingValue;
            if ((isLoud || isAllButZero) && found.notFiniteInOne == 0)
                continue;
            if (old.value.kind != RunValue::Kind::Tensor ||
                old.value.tensor.type->kind == ElementType::Kind::Float) {
                addFloats(found, static_cast<std::size_t>(sample), accuracy);
                TRY_ASSIGN(const bool isRuined, hasRuinedChannel(old.value, now, found));
                if (isRuined)
                    accuracy.ruin = "the smaller channels of " + printable(old.name) + " are lost";
            } else {
                accuracy.integers += found.elements;
                accuracy.changedIntegers += found.unequal;
                integers[old.name].all += found.elements;
                // The bytes of a picture are rounded floats, and may be off by a step or two.
                const bool isLevels = old.value.tensor.type->bits == 8 &&
                                      old.value.tensor.type->isInteger() && found.cosine() > 0.999;
                integers[old.name].changed += isLevels ? 0 : found.unequal;
            }
        }
    }
    // One label that flips on noise says little.
    constexpr std::uint64_t fewestIntegers = 8;
    for (const auto &[name, count] : integers) {
        if (count.all >= fewestIntegers && 2 * count.changed > count.all)
            accuracy.ruin = std::format("{} of the {} in {} change", grouped(count.changed),
                                        counted(count.all, "integer"), printable(name));
    }
    return accuracy;
}

std::vector<Reference> withoutRandomOutputs(const Model &model, std::vector<Reference> references)
{
    const GraphIndex index(model);
    IdMap<ValueId, bool> isRandom;
    for (const NodeId node : topologicalOrder(index, index.mainGraph()).nodes) {
        if (!index.isRandom(node) &&
            std::ranges::none_of(index.reads(node), [&](ValueId read) { return isRandom[read]; }))
            continue;
        for (const ValueId output : index.outputs(node)) {
            if (output)
                isRandom[output] = true;
        }
    }
    for (Reference &reference : references)
        std::erase_if(reference.outputs, [&](const NamedValue &output) {
            return std::as_const(isRandom)[index.find(index.mainGraph(), output.name)];
        });
    return references;
}

std::string describeIntegers(const Accuracy &accuracy)
{
    if (accuracy.integers == 0)
        return {};
    return std::format("; {} of {} in the outputs changed",
                       accuracy.changedIntegers > 0 ? grouped(accuracy.changedIntegers) : "none",
                       counted(accuracy.integers, "integer"));
}

std::string describeAccuracy(const Accuracy &accuracy)
{
    return std::format("largest error {:.2g}% of the largest value, cosine {:.6f}",
                       100 * accuracy.error, accuracy.cosine);
}

} // namespace smith
