// The shapes that ONNX Runtime's own operators give. Their schemas come without inference.
#pragma once

#include "core/analysis/symbolic/operation.h"

namespace smith {

/// Nothing if there is no rule, or too little is known. The node may be invalid in any way.
std::optional<Shape> runtimeOperatorShape(const Operation &operation, std::size_t output);

} // namespace smith
