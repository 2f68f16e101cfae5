// Defaults that ONNX gives only in prose, such as Conv's strides and Slice's steps. Their length
// depends on the node.
#pragma once

#include "core/operators/operator_schema.h"

namespace smith {

std::optional<AttributeValue> impliedDefault(const Model &model, const NodePath &path,
                                             const OperatorSchema &schema,
                                             std::string_view parameter);

} // namespace smith
