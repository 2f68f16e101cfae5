// Attributes of all 14 types: their values, and how to make, find and judge them.
#pragma once

#include "core/model/model.h"

#include <variant>

namespace smith {

using AttributeType = onnx::AttributeProto::AttributeType;

/// The alternative's index is its AttributeType, less one. References are never null.
using AttributeValue =
    std::variant<float, std::int64_t, std::string, Ref<Tensor>, Ref<Graph>, std::vector<float>,
                 std::vector<std::int64_t>, std::vector<std::string>, std::vector<Ref<Tensor>>,
                 std::vector<Ref<Graph>>, Ref<SparseTensor>, std::vector<Ref<SparseTensor>>,
                 onnx::TypeProto, std::vector<onnx::TypeProto>>;

inline AttributeType typeOf(const AttributeValue &value)
{
    return static_cast<AttributeType>(value.index() + 1);
}

/// `int`, `floats`, `sparse_tensor`, ...
std::string attributeTypeName(AttributeType type);
std::optional<AttributeType> findAttributeType(std::string_view name);

/// The declared type or, without one, that of the only field that is set. Else UNDEFINED.
AttributeType typeOf(const Attribute &attribute);

/// What makes the attribute invalid, or nothing if it is valid.
std::optional<std::string> attributeFault(const Attribute &attribute);

/// A type without a value means zero or empty, as proto3 writers leave it. Nothing if the type
/// is unknown, or the attribute refers to one of its function's.
std::optional<AttributeValue> valueOf(const Attribute &attribute);

Ref<Attribute> makeAttribute(const std::string &name, const AttributeValue &value);
/// A schema's default. Tensors and graphs do not occur there.
Ref<Attribute> makeAttribute(const onnx::AttributeProto &proto);
/// Sets the type too, and clears every other value. The doc string and unknown fields stay.
Ref<Attribute> withValue(const Attribute &attribute, const AttributeValue &value);

/// Adds it, or changes the one of this name in its place.
void setAttribute(Node &node, const std::string &name, const AttributeValue &value);

/// The position of the first attribute with this name, and with this type if one is given.
std::optional<std::size_t> findAttribute(const Node &node, std::string_view name,
                                         std::optional<AttributeType> type = std::nullopt);

/// The value of the node's attribute, if it has one of this name and type.
template <class T>
std::optional<T> attributeAs(const Node &node, std::string_view name)
{
    const auto position = findAttribute(node, name);
    const auto value = position ? valueOf(*node.attributes[*position]) : std::nullopt;
    const T *typed = value ? std::get_if<T>(&*value) : nullptr;
    return typed != nullptr ? std::optional(*typed) : std::nullopt;
}

} // namespace smith
