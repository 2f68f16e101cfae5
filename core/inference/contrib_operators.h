// The shapes of the operators that ONNX Runtime's optimiser and quantiser most often leave in a
// model. ONNX has no schemas for them, but a runtime trusts their declared shapes, so an edit must
// be able to prove those wrong.
#pragma once

#include "core/inference/value_facts.h"

namespace smith {

/// The type of the first output; null if the operator is not one of these, or too little is known.
const InferredType *contribOutputType(const onnx::NodeProto &node,
                                      std::span<const ValueFacts> inputs, TypeTable &types);

} // namespace smith
