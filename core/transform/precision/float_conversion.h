// Gives weights and nodes another float type, with Casts where the types meet.
#pragma once

#include "core/model/graph/graph_editor.h"
#include "core/transform/precision/float_plan.h"

namespace smith {

enum class Arithmetic : std::uint8_t {
    Converted,
    Unchanged, // only the weights are stored in the new type
    Simulated, // likewise, and each result is rounded as if it had that type
};

/// The analysis is of the editor's snapshot, which calls no functions.
Result<PrecisionSummary> convertFloats(GraphEditor &editor, const Analysis &analysis,
                                       const FloatRequest &request, Arithmetic arithmetic);

} // namespace smith
