// What a model with smaller numbers has lost.
#pragma once

#include "core/runtime/compare/allowance.h"
#include "core/runtime/compare/layer_errors.h"
#include "core/runtime/runtime.h"

namespace smith {

/// Inputs, and what the original made of them.
struct Reference
{
    NamedValues inputs;
    NamedValues outputs;
    /// Loud inputs are far from what most models expect, so on them only an overflow counts.
    enum class Source : std::uint8_t { Given, Random, Loud } source = Source::Given;
};

/// The worst of all outputs in floats, and of all samples.
struct Accuracy
{
    std::optional<RunFailure> failure;
    double error = 0; // as a share of the output's largest value
    double cosine = 1;
    bool isFinite = true;
    bool hasMeasured = false;
    std::size_t worstSample = 0;
    /// How an output changed its shape, which leaves nothing to measure in it. Empty if none did.
    std::string changedShape;
    /// Classes and counts jump where two scores are close, so some of them may change.
    std::uint64_t integers = 0;
    std::uint64_t changedIntegers = 0;
    /// How an output goes beyond what may be lost. Empty if none does.
    std::string excess;
};

Result<Accuracy> measureAccuracy(const Ref<Model> &model, std::span<const Reference> references,
                                 const Loss &allowed, const Progress &progress,
                                 bool optimizes = false);

/// Without the outputs that random numbers reach.
std::vector<Reference> withoutRandomOutputs(const Model &model, std::vector<Reference> references);

/// In the types that the model takes.
Result<NamedValues> inputsFor(const Model &model, NamedValues inputs);

/// "largest error 0.42% of the largest value, cosine 0.999991".
std::string describeAccuracy(const Accuracy &accuracy);
/// "; 3 of 32 integers in the outputs changed". Empty if the outputs have none.
std::string describeIntegers(const Accuracy &accuracy);

} // namespace smith
