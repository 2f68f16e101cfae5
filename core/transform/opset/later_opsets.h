// What ONNX's changelog says of the opsets that came after our libonnx.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/graph_index.h"

namespace smith {

constexpr int newestConvertibleOpset = 29;

/// Fails unless a node of a later opset means the same in the newest one that libonnx knows.
Result<> requireUnchangedSinceKnownOpset(const GraphIndex &index, const Analysis &analysis,
                                         NodeId node);

} // namespace smith
