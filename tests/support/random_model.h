// Random models, for properties that every edit must have.
#pragma once

#include "tests/support/models.h"

namespace smith::test {

/// A valid model that ONNX Runtime runs, drawn within a property (see property.h). It has branches,
/// loops, functions that call each other, shared weights, an input with a default, arithmetic on
/// shapes, the layers of trained models, and nodes that no output needs.
///
/// Its inputs are `x` and `x2`, of float[N,4] or float[1,4], and the bool `c`. Each sample's
/// results depend on that sample alone. All names are unique, also across graphs.
onnx::ModelProto randomModel();

} // namespace smith::test
