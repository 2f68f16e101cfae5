// Where we know more than libonnx: the symbolic sizes of outputs.
#pragma once

#include "core/analysis/symbolic/operation.h"
#include "core/model/operators/operator_facts.h"

namespace smith {

/// The shape of one output, or nothing if there is no rule or it cannot tell. libonnx has accepted
/// the node by now, and its numbers win over these.
std::optional<Shape> symbolicShape(const Operation &operation, std::size_t output);

/// Whether libonnx rejects what runtimes accept here, or gives another shape than they do. The
/// output then has the element type of the first input, and the shape of our rule.
bool libonnxMisjudges(const Operation &operation);

} // namespace smith
