#include "core/transform/precision/accuracy.h"

#include "core/base/text.h"
#include "core/model/graph/topological_order.h"
#include "core/model/scope.h"
#include "core/runtime/compare/paired_runs.h"
#include "core/runtime/inputs/inputs.h"

#include <cmath>

namespace smith {
namespace {

// Sums up the comparisons of all samples.
class AccuracyTally
{
public:
    void add(const Reference &reference, const NamedValue &old, const Deviation &deviation)
    {
        const Comparison &found = deviation.measured;
        const bool isLoud = reference.source == Reference::Source::Loud;
        if (found.hasOtherShape && !isLoud)
            m_accuracy.changedShape =
                formatted("the output {} changed: {}", printable(old.name), found.mismatch);
        // A detector finds nothing in noise, and what is left of its scores is rounding.
        const bool isAllButZero =
            reference.source == Reference::Source::Random && found.measured > 0 &&
            found.largestMagnitude > 0 &&
            std::max(found.largestMagnitude, found.largestError) < smallestTellingValue;
        if (found.hasOtherShape || ((isLoud || isAllButZero) && found.notFiniteInOne == 0))
            return;
        if (m_accuracy.excess.empty() && !deviation.excess.empty())
            m_accuracy.excess = formatted("{}: {}", printable(old.name), deviation.excess);
        if (old.value.kind != RunValue::Kind::Tensor ||
            old.value.tensor.type->kind == ElementType::Kind::Float)
            addFloats(found);
        else
            addIntegers(old, found);
    }

    void nextSample() { ++m_sample; }

    Accuracy finish()
    {
        // One label that flips on noise says little.
        constexpr std::uint64_t fewestIntegers = 8;
        for (const auto &[name, count] : m_integers) {
            if (m_accuracy.excess.empty() && count.all >= fewestIntegers &&
                2 * count.changed > count.all)
                m_accuracy.excess = formatted("{} of the {} in {} change", grouped(count.changed),
                                              counted(count.all, "integer"), printable(name));
        }
        return m_accuracy;
    }

private:
    struct Integers
    {
        std::uint64_t all = 0;
        std::uint64_t changed = 0;
    };

    void addFloats(const Comparison &found)
    {
        const double error =
            found.largestError / (found.largestMagnitude > 0 ? found.largestMagnitude : 1);
        if (error > m_accuracy.error || found.notFiniteInOne > 0)
            m_accuracy.worstSample = m_sample;
        m_accuracy.error = std::max(m_accuracy.error, error);
        m_accuracy.cosine = std::min(m_accuracy.cosine, found.cosineOrBound());
        m_accuracy.isFinite = m_accuracy.isFinite && found.notFiniteInOne == 0;
        m_accuracy.hasMeasured =
            m_accuracy.hasMeasured || found.measured + found.notFiniteInOne > 0;
    }

    void addIntegers(const NamedValue &old, const Comparison &found)
    {
        m_accuracy.integers += found.elements;
        m_accuracy.changedIntegers += found.unequal;
        // The bytes of a picture are rounded floats, and may be off by a step or two.
        const ElementType &type = *old.value.tensor.type;
        const bool isPicture = type.bits == 8 && type.isInteger() && found.cosine() > 0.999;
        m_integers[old.name].all += found.elements;
        m_integers[old.name].changed += isPicture ? 0 : found.unequal;
    }

    Accuracy m_accuracy;
    std::size_t m_sample = 0;
    std::map<std::string, Integers> m_integers;
};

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
                                 const Loss &allowed, const Progress &progress, bool optimizes)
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
    AccuracyTally tally;
    for (const auto &[reference, outcome] : std::views::zip(references, outcomes)) {
        std::vector<NamePair> pairs;
        for (const NamedValue &old : reference.outputs)
            pairs.emplace_back(old.name, old.name);
        TRY_ASSIGN(const ComparedRun run,
                   compareRuns({.values = reference.outputs}, outcome, allowed, pairs, progress));
        if (run.newFailure)
            return Accuracy{run.newFailure};
        for (const auto &[old, value] : std::views::zip(reference.outputs, run.values))
            tally.add(reference, old, value.deviation.value_or(Deviation()));
        tally.nextSample();
    }
    return tally.finish();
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
    return formatted("; {} of {} in the outputs changed",
                     accuracy.changedIntegers > 0 ? grouped(accuracy.changedIntegers) : "none",
                     counted(accuracy.integers, "integer"));
}

std::string describeAccuracy(const Accuracy &accuracy)
{
    return formatted("largest error {:.2g}% of the largest value, cosine {:.6f}",
                     100 * accuracy.error, accuracy.cosine);
}

} // namespace smith
