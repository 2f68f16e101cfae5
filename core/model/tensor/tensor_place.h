// Where a model holds a tensor: as an initializer, as a Constant's output, or in an attribute.
#pragma once

#include "core/model/scope.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

using AnyTensor = std::variant<Ref<Tensor>, Ref<SparseTensor>>;

/// Nothing for a value of another type.
std::optional<AnyTensor> asTensor(const AttributeValue &value);
AttributeValue asAttributeValue(const AnyTensor &tensor);

/// Good for one snapshot.
struct TensorPlace
{
    Definition definition;
    std::string name;      // of the value; empty for an attribute
    std::string attribute; // of a node that is no Constant
    std::size_t item = 0;  // in a list of tensors
    AnyTensor tensor;
};

Result<TensorData> dataOf(const AnyTensor &tensor);
std::string formatType(const AnyTensor &tensor);

/// The elements that are stored, and the bytes that they take as raw data.
struct TensorSize
{
    std::uint64_t elements = 0;
    std::uint64_t bytes = 0;
};
TensorSize sizeOf(const AnyTensor &tensor);
int elementTypeOf(const AnyTensor &tensor);

/// The value's name, or "NODE: ATTRIBUTE".
std::string tensorLabel(const Model &model, const TensorPlace &place);

/// The constant that `reader` knows by this name, if it is one.
std::optional<TensorPlace> constantPlace(const Model &model, const NodePath &reader,
                                         std::string_view name);

/// The elements of that constant, if they are real numbers that can be read.
std::optional<TensorData> realConstant(const Model &model, const NodePath &reader,
                                       std::string_view name);
/// The tensors that the node itself holds: a Constant's output, or another node's attributes.
std::vector<TensorPlace> tensorsIn(const NodePath &path, const Node &node);

/// A node's constant inputs, also through Identity and DequantizeLinear, then those that it holds.
std::vector<TensorPlace> tensorsOfNode(const Model &model, const NodePath &path);

/// Visits the tensors of all graphs and functions.
void forEachTensorPlace(const Model &model, const std::function<void(const TensorPlace &)> &visit);

} // namespace smith
