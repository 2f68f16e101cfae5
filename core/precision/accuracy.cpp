#include "core/precision/accuracy.h"

#include "core/analysis/overview.h"
#include "core/model/scope.h"
#include "core/run/inputs.h"

#include <cmath>

namespace smith {

std::chrono::seconds timeToRun(const Model &model)
{
    constexpr std::uint64_t bytesPerSecond = 8U << 20U;
    return std::chrono::seconds(60 + (totalWeights(model).bytes / bytesPerSecond));
}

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
                                 const Progress &progress)
{
    Accuracy accuracy;
    for (const auto &[sample, reference] : references | std::views::enumerate) {
        TRY_ASSIGN(const NamedValues inputs, inputsFor(*model, reference.inputs));
        const auto outcome =
            runModel(model, inputs, {.optimizes = false, .time = timeToRun(*model)}, progress);
        TRY(progress.advance(0, 0));
        if (!outcome || outcome->failure)
            return Accuracy{outcome ? outcome->failure : RunFailure{outcome.error().message}};
        for (const auto &[old, now] : std::views::zip(reference.outputs, outcome->values)) {
            // Classes and counts jump where two scores are close, which says little.
            if (old.value.kind == RunValue::Kind::Tensor &&
                old.value.tensor.type->kind != ElementType::Kind::Float)
                continue;
            TRY_ASSIGN(const Comparison found, compareValues(old.value, now.value, {}, progress));
            const double error =
                found.largestError / (found.largestMagnitude > 0 ? found.largestMagnitude : 1);
            if (error > accuracy.error || found.notFiniteInOne > 0)
                accuracy.worstSample = static_cast<std::size_t>(sample);
            accuracy.error = std::max(accuracy.error, error);
            accuracy.cosine =
                std::min(accuracy.cosine, found.cosine().value_or(found.squaresBefore > 0 ? 0 : 1));
            if (const auto [least, most] = std::minmax(found.squaresBefore, found.squaresAfter);
                least > 0)
                accuracy.largestFactor = std::max(accuracy.largestFactor, std::sqrt(most / least));
            accuracy.isFinite = accuracy.isFinite && found.notFiniteInOne == 0;
            accuracy.hasMeasured =
                accuracy.hasMeasured || found.measured + found.notFiniteInOne > 0;
        }
    }
    return accuracy;
}

std::string describeAccuracy(const Accuracy &accuracy)
{
    return std::format("largest error {:.2g}% of the largest value, cosine {:.6f}",
                       100 * accuracy.error, accuracy.cosine);
}

} // namespace smith
