#include "core/model/tensor/constants.h"

#include "core/base/overloaded.h"
#include "core/model/tensor/tensor_values.h"

#include <bit>

namespace smith {
namespace {

template <class T>
Ref<Tensor> tensorOf(const std::vector<T> &items, bool isScalar)
{
    auto tensor = std::make_shared<Tensor>();
    onnx::TensorProto &proto = tensor->mutableProto();
    if (!isScalar)
        proto.add_dims(std::ssize(items));
    if constexpr (std::is_same_v<T, float>) {
        proto.set_data_type(onnx::TensorProto::FLOAT);
        proto.mutable_float_data()->Add(items.begin(), items.end());
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
        proto.set_data_type(onnx::TensorProto::INT64);
        proto.mutable_int64_data()->Add(items.begin(), items.end());
    } else {
        proto.set_data_type(onnx::TensorProto::STRING);
        proto.mutable_string_data()->Add(items.begin(), items.end());
    }
    return tensor;
}

template <class T>
concept ConstantItem =
    std::same_as<T, float> || std::same_as<T, std::int64_t> || std::same_as<T, std::string>;

// The tensor as a value of `form`, if that type can hold it.
std::optional<AttributeValue> inShortForm(AttributeType form, const Tensor &tensor)
{
    using Proto = onnx::AttributeProto;
    const auto values = readTensorValues(tensor);
    const bool isList = form == Proto::INTS || form == Proto::FLOATS;
    if (!values || values->dims.size() != (isList ? 1U : 0U))
        return std::nullopt;
    if ((form == Proto::INT || form == Proto::INTS) && values->type == &int64Type()) {
        const std::vector<std::int64_t> items(values->elements.begin(), values->elements.end());
        return isList ? AttributeValue(items) : AttributeValue(items.front());
    }
    if ((form == Proto::FLOAT || form == Proto::FLOATS) && values->type == &float32Type()) {
        std::vector<float> items;
        for (const ElementBits bits : values->elements)
            items.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        return isList ? AttributeValue(items) : AttributeValue(items.front());
    }
    return std::nullopt;
}

} // namespace

std::optional<AttributeValue> constantOutput(const Node &node)
{
    if (!node.is("Constant") || node.attributes.size() != 1)
        return std::nullopt;
    const auto value = valueOf(*node.attributes.front());
    if (!value)
        return std::nullopt;
    using Output = std::optional<AttributeValue>;
    return std::visit(
        Overloaded{
            [](const Ref<Tensor> &tensor) -> Output { return tensor; },
            [](const Ref<SparseTensor> &tensor) -> Output { return tensor; },
            []<ConstantItem T>(const T &item) -> Output { return tensorOf<T>({item}, true); },
            []<ConstantItem T>(const std::vector<T> &items) -> Output {
                return tensorOf(items, false);
            },
            []<class T>(const T &) -> Output { return std::nullopt; },
        },
        *value);
}

std::optional<AttributeValue> constantValue(const Model &model, const Definition &definition)
{
    const Graph &graph = graphAt(model, definition.graph);
    switch (definition.kind) {
    case Definition::Kind::Initializer:
        return graph.initializers[definition.position];
    case Definition::Kind::SparseInitializer:
        return graph.sparseInitializers[definition.position];
    case Definition::Kind::Node:
        return constantOutput(*graph.nodes[definition.position]);
    case Definition::Kind::Input:
        break;
    }
    return std::nullopt;
}

Ref<Attribute> constantAttribute(const Attribute &old, const Ref<Tensor> &tensor)
{
    if (const auto value = inShortForm(typeOf(old), *tensor))
        return withValue(old, *value);
    return changedCopy(*withValue(old, tensor),
                       [](Attribute &copy) { copy.mutableProto().set_name("value"); });
}

} // namespace smith
