// Defaults that ONNX gives only in prose, such as Conv's strides and Slice's steps. Their length
// depends on the node.
#pragma once
#include "core/model/graph/graph_index.h"

namespace smith {

std::optional<AttributeValue> impliedDefault(const GraphIndex &index, NodeId id,
                                             const OperatorSchema &schema,
                                             std::string_view parameter);

} // namespace smith
