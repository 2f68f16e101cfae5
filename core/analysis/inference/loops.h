// What a Loop's shapes are, which libonnx leaves unknown.
#pragma once

#include "core/analysis/inference/value_facts.h"

namespace smith {

/// `type` with each size that differs in `next` unknown. `varying` collects those unknowns, so
/// that widening again changes nothing.
const InferredType *widened(const InferredType *type, const ValueFacts &next, Shape &varying,
                            TypeTable &types);

/// A true condition of the value's shape; null if that is not known.
Ref<Contents> trueLike(const ValueFacts &condition);

/// Gives the outputs the shapes of what is carried, and the trip count where nothing can end the
/// loop early. Returns what is wrong with the body's condition, if anything.
std::optional<std::string> finishLoop(std::span<const ValueFacts> inputs,
                                      std::span<const ValueFacts> bodyInputs,
                                      std::span<const ValueFacts> bodyOutputs,
                                      std::span<ValueFacts> outputs, TypeTable &types);

} // namespace smith
