#include "core/model/tensor/attributes.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"

namespace smith {
namespace {

using AttributeProto = onnx::AttributeProto;

std::vector<AttributeType> populatedTypes(const Attribute &attribute)
{
    const AttributeProto &proto = attribute.proto();
    const std::array<bool, std::variant_size_v<AttributeValue>> isSet{
        proto.has_f(),
        proto.has_i(),
        proto.has_s(),
        attribute.tensor != nullptr,
        attribute.graph != nullptr,
        !proto.floats().empty(),
        !proto.ints().empty(),
        !proto.strings().empty(),
        !attribute.tensors.empty(),
        !attribute.graphs.empty(),
        attribute.sparseTensor != nullptr,
        !attribute.sparseTensors.empty(),
        proto.has_tp(),
        !proto.type_protos().empty(),
    };
    std::vector<AttributeType> types;
    for (std::size_t index = 0; index < isSet.size(); ++index) {
        if (isSet[index])
            types.push_back(static_cast<AttributeType>(index + 1));
    }
    return types;
}

template <class T>
Ref<T> orEmpty(const Ref<T> &record)
{
    return record ? record : std::make_shared<T>();
}

template <class Repeated>
auto listOf(const Repeated &items)
{
    return std::vector<typename Repeated::value_type>(items.begin(), items.end());
}

void clearValues(Attribute &attribute)
{
    AttributeProto &proto = attribute.mutableProto();
    proto.clear_f();
    proto.clear_i();
    proto.clear_s();
    proto.clear_tp();
    proto.clear_floats();
    proto.clear_ints();
    proto.clear_strings();
    proto.clear_type_protos();
    proto.clear_ref_attr_name();
    attribute.childFields([](int, auto &container) { container = {}; });
}

} // namespace

std::string attributeTypeName(AttributeType type)
{
    return lowered(AttributeProto::AttributeType_Name(type));
}

std::optional<AttributeType> findAttributeType(std::string_view name)
{
    for (int number = 1; number <= AttributeProto::AttributeType_MAX; ++number) {
        if (const auto type = static_cast<AttributeType>(number);
            equalIgnoringCase(name, attributeTypeName(type)))
            return type;
    }
    return std::nullopt;
}

AttributeType typeOf(const Attribute &attribute)
{
    if (attribute.proto().type() != AttributeProto::UNDEFINED)
        return attribute.proto().type();
    const auto types = populatedTypes(attribute);
    return types.size() == 1 ? types.front() : AttributeProto::UNDEFINED;
}

std::optional<std::string> attributeFault(const Attribute &attribute)
{
    if (attribute.name().empty())
        return "it has no name";
    const auto types = populatedTypes(attribute);
    if (types.size() > 1)
        return "it has several values: " + joined(types, ", ", attributeTypeName);
    const AttributeType declared = attribute.proto().type();
    if (declared == AttributeProto::UNDEFINED && types.empty())
        return "it has neither a type nor a value";
    if (declared != AttributeProto::UNDEFINED && !types.empty() && types.front() != declared) {
        return formatted("its type is {}, but its value is of type {}", attributeTypeName(declared),
                         attributeTypeName(types.front()));
    }
    return std::nullopt;
}

std::optional<AttributeValue> valueOf(const Attribute &attribute)
{
    const AttributeProto &proto = attribute.proto();
    if (!proto.ref_attr_name().empty())
        return std::nullopt;
    switch (typeOf(attribute)) {
    case AttributeProto::FLOAT:
        return proto.f();
    case AttributeProto::INT:
        return proto.i();
    case AttributeProto::STRING:
        return proto.s();
    case AttributeProto::TENSOR:
        return orEmpty(attribute.tensor);
    case AttributeProto::GRAPH:
        return orEmpty(attribute.graph);
    case AttributeProto::SPARSE_TENSOR:
        return orEmpty(attribute.sparseTensor);
    case AttributeProto::TYPE_PROTO:
        return proto.tp();
    case AttributeProto::FLOATS:
        return listOf(proto.floats());
    case AttributeProto::INTS:
        return listOf(proto.ints());
    case AttributeProto::STRINGS:
        return listOf(proto.strings());
    case AttributeProto::TENSORS:
        return attribute.tensors;
    case AttributeProto::GRAPHS:
        return attribute.graphs;
    case AttributeProto::SPARSE_TENSORS:
        return attribute.sparseTensors;
    case AttributeProto::TYPE_PROTOS:
        return listOf(proto.type_protos());
    case AttributeProto::UNDEFINED:
        break;
    }
    return std::nullopt;
}

Ref<Attribute> makeAttribute(const std::string &name, const AttributeValue &value)
{
    Attribute attribute;
    attribute.mutableProto().set_name(name);
    return withValue(attribute, value);
}

Ref<Attribute> makeAttribute(const onnx::AttributeProto &proto)
{
    auto attribute = std::make_shared<Attribute>();
    attribute->mutableProto() = proto;
    return attribute;
}

Ref<Attribute> withValue(const Attribute &attribute, const AttributeValue &value)
{
    return changedCopy(attribute, [&](Attribute &copy) {
        clearValues(copy);
        AttributeProto &proto = copy.mutableProto();
        proto.set_type(typeOf(value));
        const auto fill = [](auto *field, const auto &list) {
            field->Add(list.begin(), list.end());
        };
        std::visit(
            Overloaded{
                [&](float number) { proto.set_f(number); },
                [&](std::int64_t number) { proto.set_i(number); },
                [&](const std::string &bytes) { proto.set_s(bytes); },
                [&](const Ref<Tensor> &tensor) { copy.tensor = tensor; },
                [&](const Ref<Graph> &graph) { copy.graph = graph; },
                [&](const Ref<SparseTensor> &tensor) { copy.sparseTensor = tensor; },
                [&](const onnx::TypeProto &type) { *proto.mutable_tp() = type; },
                [&](const std::vector<float> &list) { fill(proto.mutable_floats(), list); },
                [&](const std::vector<std::int64_t> &list) { fill(proto.mutable_ints(), list); },
                [&](const std::vector<std::string> &list) { fill(proto.mutable_strings(), list); },
                [&](const std::vector<Ref<Tensor>> &list) { copy.tensors = list; },
                [&](const std::vector<Ref<Graph>> &list) { copy.graphs = list; },
                [&](const std::vector<Ref<SparseTensor>> &list) { copy.sparseTensors = list; },
                [&](const std::vector<onnx::TypeProto> &list) {
                    fill(proto.mutable_type_protos(), list);
                },
            },
            value);
    });
}

std::optional<std::size_t> findAttribute(const Node &node, std::string_view name,
                                         std::optional<AttributeType> type)
{
    for (std::size_t position = 0; position < node.attributes.size(); ++position) {
        const Attribute &attribute = *node.attributes[position];
        if (attribute.name() == name && (!type || typeOf(attribute) == *type))
            return position;
    }
    return std::nullopt;
}

void setAttribute(Node &node, const std::string &name, const AttributeValue &value)
{
    const auto position = findAttribute(node, name);
    if (!position)
        return node.attributes.push_back(makeAttribute(name, value));
    const Ref<Attribute> assigned = withValue(*node.attributes[*position], value);
    node.attributes[*position] = assigned;
    // Which of two namesakes a runtime reads is anyone's guess.
    std::erase_if(node.attributes, [&](const Ref<Attribute> &other) {
        return other != assigned && other->name() == name;
    });
}

} // namespace smith
