// Lets ONNX Runtime judge a model.
#pragma once

#include "core/runtime/run_value.h"
#include "tests/support/models.h"

namespace smith::test {

/// Throws if the model does not run.
NamedValues resultsOf(const Ref<Model> &model, const NamedValues &inputs);
/// Throws unless each expected value is among the given ones, but for rounding.
void requireSameResults(const NamedValues &expected, const NamedValues &given);

} // namespace smith::test
