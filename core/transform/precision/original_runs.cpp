#include "core/transform/precision/original_runs.h"

#include "core/base/text.h"
#include "core/runtime/inputs/telling_samples.h"

namespace smith {
namespace {

// Random inputs do not tell how large the real ones are, nor which branches those take.
std::vector<InputChoices> samplesForRanges(const Ref<Model> &model, const InputChoices &usual)
{
    std::vector<InputChoices> further;
    InputChoices other = usual;
    if (const std::vector<InputChoices> telling = tellingSamples(model); telling.size() > 1) {
        other.preferredSizes = telling[1].preferredSizes;
        other.style = telling[1].style;
        further.push_back(other);
    }
    if (!takesSignals(model))
        return further;
    if (!further.empty()) {
        other.style.isLoud = true;
        further.push_back(other);
    }
    further.push_back(usual);
    further.back().style.isLoud = true;
    return further;
}

} // namespace

Result<OriginalRuns> runOriginalModel(const OriginalRequest &request, Magnitudes &magnitudes,
                                      const Progress &progress)
{
    const std::vector<WantedInput> wanted = wantedInputs(request.model);
    OriginalRuns runs;
    const auto without = [&](const std::string &cause) {
        runs.references.clear();
        runs.whyNone = "the model did not run before the edit: " + cause;
        return runs;
    };
    using enum Reference::Source;
    std::vector<NamedValues> samples;
    std::vector<Reference::Source> sources;
    for (const InputChoices &choices : request.samples) {
        const auto made = makeInputs(wanted, choices, progress);
        TRY(progress.advance(0, 0));
        if (!made && request.areChosen)
            return Failure(made.error());
        if (!made)
            return without(made.error().message);
        samples.push_back(runs.asked.emplace_back(*made).values);
        sources.push_back(made->randomCount > 0 ? Random : Given);
    }
    const RunInputs &first = runs.asked.front();
    for (const InputChoices &choices :
         request.toGauge != nullptr && first.randomCount > 0
             ? samplesForRanges(request.model, request.samples.front())
             : std::vector<InputChoices>()) {
        if (const auto made = makeInputs(wanted, choices, progress)) {
            samples.push_back(made->values);
            sources.push_back(choices.style.isLoud ? Loud : Random);
        }
    }
    const auto outcomes = request.toGauge != nullptr
                              ? runForMagnitudes(*request.toGauge, samples, magnitudes, progress)
                              : runOnEach(request.model, samples,
                                          {.optimizes = false,
                                           .sharesBuffers = false,
                                           .time = timeToRun(*request.model) * std::ssize(samples)},
                                          progress);
    TRY(progress.advance(0, 0));
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const auto failure =
            outcomes ? (*outcomes)[index].failure
                     : RunFailure{.message = outcomes.error().message,
                                  .isOfMachine = outcomes.error().code == ErrorCode::Unwritable};
        if (failure && failure->isOfMachine && request.toGauge != nullptr)
            return fail(ErrorCode::Refused,
                        "the run that finds the ranges of its values failed, and without them "
                        "float16 may overflow: {}",
                        describeFailure(*failure));
        if (failure && index < runs.asked.size())
            return without(describeFailure(*failure));
        if (!failure)
            runs.references.push_back({samples[index], (*outcomes)[index].values, sources[index]});
    }
    runs.conditions =
        runs.asked.size() > 1 ? counted(runs.asked.size(), "sample") : first.description;
    if (runs.references.size() > runs.asked.size())
        runs.conditions += formatted(" and {} more", runs.references.size() - runs.asked.size());
    return runs;
}

} // namespace smith
