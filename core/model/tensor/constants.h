// Values that the model itself holds: initializers and the outputs of Constant nodes.
#pragma once

#include "core/model/scope.h"
#include "core/model/tensor/attributes.h"

namespace smith {

/// The standard operator, or ONNX Runtime's, which takes the same inputs.
inline bool isDequantization(const Node &node)
{
    return node.is("DequantizeLinear") || node.is({microsoftDomain, "DequantizeLinear"});
}

/// Runtimes find a quantised layer by such nodes around it, so they are neither folded nor merged.
inline bool isQuantizing(const Node &node)
{
    return isDequantization(node) || node.op() == "QuantizeLinear" ||
           node.is("DynamicQuantizeLinear");
}

/// A Constant's output, whichever of its eight attributes gives it: a tensor or a sparse tensor.
std::optional<AttributeValue> constantOutput(const Node &node);

/// A tensor or a sparse tensor; nothing if the value is an input or is computed.
std::optional<AttributeValue> constantValue(const Model &model, const Definition &definition);

/// A Constant node's attribute with `tensor` as its output. A form such as `value_ints` stays
/// where it can hold the tensor.
Ref<Attribute> constantAttribute(const Attribute &old, const Ref<Tensor> &tensor);

} // namespace smith
