// Where we know more than libonnx: the symbolic sizes of outputs.
#pragma once

#include "core/symbolic/operation.h"

namespace smith {

/// The shape of one output, or nothing if there is no rule or it cannot tell. libonnx has accepted
/// the node by now, and its numbers win over these.
std::optional<Shape> symbolicShape(const Operation &operation, std::size_t output);

bool broadcastsInputs(std::string_view op);

} // namespace smith
