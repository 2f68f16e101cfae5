// Runs the model that is about to be made smaller, for the results that it has to keep.
#pragma once

#include "core/runtime/inputs/inputs.h"
#include "core/transform/precision/accuracy.h"
#include "core/transform/precision/value_ranges.h"

namespace smith {

struct OriginalRequest
{
    Ref<Model> model;
    std::span<const InputChoices> samples;
    /// The user chose them, so it is an error if they cannot be made.
    bool areChosen = false;
    /// If set, the ranges of this analysis's values are found too.
    const Analysis *toGauge = nullptr;
};

struct OriginalRuns
{
    std::vector<RunInputs> asked;
    /// Where ranges are found on random inputs, these have further samples.
    std::vector<Reference> references;
    std::string conditions;
    std::string whyNone; // if there are no references
};

/// Fails if ranges are wanted and the machine did not let the run end, since a conversion without
/// them may overflow.
Result<OriginalRuns> runOriginalModel(const OriginalRequest &request, Magnitudes &magnitudes,
                                      const Progress &progress);

} // namespace smith
