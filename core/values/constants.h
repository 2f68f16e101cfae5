// Values that the model itself holds: initializers and the outputs of Constant nodes.
#pragma once

#include "core/model/scope.h"
#include "core/values/attributes.h"

namespace smith {

/// "" and "ai.onnx" both name the standard operators.
bool isDefaultDomain(std::string_view domain);
bool isConstantNode(const Node &node);

/// A Constant's output, whichever of its eight attributes gives it: a tensor or a sparse tensor.
std::optional<AttributeValue> constantOutput(const Node &node);

/// A tensor or a sparse tensor; nothing if the value is an input or is computed.
std::optional<AttributeValue> constantValue(const Model &model, const Definition &definition);

/// A Constant node's attribute with `tensor` as its output. A form such as `value_ints` stays
/// where it can hold the tensor.
Ref<Attribute> constantAttribute(const Attribute &old, const Ref<Tensor> &tensor);

} // namespace smith
