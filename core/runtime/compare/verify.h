// Runs two models on the same inputs, compares their outputs, and finds the node at which they
// part.
#pragma once

#include "core/runtime/compare/compared_run.h"
#include "core/runtime/compare/divergence.h"
#include "core/runtime/compare/layer_errors.h"
#include "core/runtime/inputs/inputs.h"

namespace smith {

/// The worst of the samples.
struct Verification : ComparedRun
{
    Tolerance tolerance;
    RunInputs inputs;
    // The inputs and the results of the new model.
    NamedValues newInputs;
    NamedValues results;
    std::optional<Divergence> divergence;
    /// Only if they were asked for.
    std::vector<LayerError> layers;
    std::size_t sampleCount = 1;      // of which this is the worst
    std::vector<std::string> skipped; // see Samples
    std::string untaken;              // a changed node in a branch that was not taken

    /// The results are beyond the tolerance, but within what an exact edit may change.
    bool isRounding = false;

    /// The verdict also weighs what the runs have left out.
    Agreement verdict() const;
};

enum class Depth : std::uint8_t { Outputs, Layers };

/// Runs both models with graph optimisation off. Fails if there are no inputs that suit both.
Result<Verification> verifyModels(const ModelDiff &diff, const InputChoices &choices,
                                  Tolerance tolerance, const Progress &progress = {},
                                  Depth depth = Depth::Outputs);

/// "The results differ".
std::string verdictOf(const Verification &verification);
/// "cat.png, the worst of 8 samples".
std::string describeSamples(const Verification &verification);
/// The inputs and the tolerance that the verdict holds for.
std::string conditionsOf(const Verification &verification);
std::string describeOutput(const ComparedValue &output);

} // namespace smith
