// ONNX Runtime's optimiser fuses a matrix product with its quantised weight, and by default then
// computes in int8. Outliers among the activations can cost far more there than the weight's
// rounding.
#pragma once

#include "core/model/graph/graph_editor.h"

namespace smith {

/// Rounds the other operand of each such product among `layers` as that kernel does: to int8, with
/// a scale for each `block` values. It is for a copy that measures the error.
void simulateFusedProducts(GraphEditor &editor, std::span<const RecordId> layers,
                           std::int64_t block);

} // namespace smith
