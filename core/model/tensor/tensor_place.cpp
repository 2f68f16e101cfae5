#include "core/model/tensor/tensor_place.h"

#include "core/base/text.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/sparse_data.h"
#include "core/model/tensor/type_text.h"

namespace smith {
namespace {

TensorSize denseSize(const Ref<Tensor> &tensor)
{
    if (!tensor)
        return {};
    TensorSize size{elementCount(tensor->proto().dims()).value_or(0),
                    rawSize(tensor->proto()).value_or(0)};
    if (tensor->proto().data_type() != onnx::TensorProto::STRING)
        return size;
    for (const std::string &item : tensor->proto().string_data())
        size.bytes += item.size();
    for (const StoredData &data : tensor->storedData)
        size.bytes += data.body.size;
    return size;
}

} // namespace

std::optional<AnyTensor> asTensor(const AttributeValue &value)
{
    if (const auto *dense = std::get_if<Ref<Tensor>>(&value))
        return *dense;
    if (const auto *sparse = std::get_if<Ref<SparseTensor>>(&value))
        return *sparse;
    return std::nullopt;
}

AttributeValue asAttributeValue(const AnyTensor &tensor)
{
    return std::visit([](const auto &record) { return AttributeValue(record); }, tensor);
}

Result<TensorData> dataOf(const AnyTensor &tensor)
{
    return std::visit([](const auto &record) { return dataOf(*record); }, tensor);
}

std::string formatType(const AnyTensor &tensor)
{
    return std::visit([](const auto &record) { return formatType(*record); }, tensor);
}

TensorSize sizeOf(const AnyTensor &tensor)
{
    const auto *sparse = std::get_if<Ref<SparseTensor>>(&tensor);
    if (sparse == nullptr)
        return denseSize(std::get<Ref<Tensor>>(tensor));
    const TensorSize values = denseSize((*sparse)->values);
    return {values.elements, values.bytes + denseSize((*sparse)->indices).bytes};
}

int elementTypeOf(const AnyTensor &tensor)
{
    const auto *sparse = std::get_if<Ref<SparseTensor>>(&tensor);
    const Ref<Tensor> &values =
        sparse != nullptr ? (*sparse)->values : std::get<Ref<Tensor>>(tensor);
    return values ? values->proto().data_type() : 0;
}

std::string tensorLabel(const Model &model, const TensorPlace &place)
{
    if (place.attribute.empty())
        return printable(place.name);
    return formatted("{}: {}{}", nodeLabel(model, place.definition.node()),
                     printable(place.attribute),
                     place.item > 0 ? formatted("[{}]", place.item) : "");
}

std::optional<TensorPlace> constantPlace(const Model &model, const NodePath &reader,
                                         std::string_view name)
{
    const auto definition = name.empty() ? std::nullopt : findDefinition(model, reader, name);
    const auto tensor =
        definition ? constantValue(model, *definition).and_then(asTensor) : std::nullopt;
    if (!tensor)
        return std::nullopt;
    return TensorPlace{*definition, std::string(name), {}, 0, *tensor};
}

std::vector<TensorPlace> tensorsIn(const NodePath &path, const Node &node)
{
    const Definition definition{Definition::Kind::Node, path.graph, path.position};
    if (const auto output = constantOutput(node).and_then(asTensor))
        return {{definition, std::string(node.firstOutput()), {}, 0, *output}};
    std::vector<TensorPlace> places;
    for (const Ref<Attribute> &attribute : node.attributes) {
        std::size_t item = 0;
        const auto add = [&](const auto &tensor) {
            places.push_back({definition, {}, attribute->name(), item++, tensor});
        };
        forEachRecord(attribute->tensor, add);
        forEachRecord(attribute->tensors, add);
        forEachRecord(attribute->sparseTensor, add);
        forEachRecord(attribute->sparseTensors, add);
    }
    return places;
}

std::vector<TensorPlace> tensorsOfNode(const Model &model, const NodePath &path)
{
    const Node &node = nodeAt(model, path);
    std::vector<TensorPlace> places;
    for (const std::string &input : node.proto().input() | std::views::take(200)) {
        auto place = constantPlace(model, path, input);
        const auto source =
            place || input.empty() ? std::nullopt : findDefinition(model, path, input);
        if (source && source->kind == Definition::Kind::Node) {
            const Node &producer = nodeAt(model, source->node());
            if (producer.is("Identity") || isDequantization(producer))
                place = constantPlace(model, source->node(), producer.input(0));
        }
        if (place && !std::ranges::contains(places, place->name, &TensorPlace::name))
            places.push_back(*place);
    }
    places.append_range(tensorsIn(path, node));
    return places;
}

void forEachTensorPlace(const Model &model, const std::function<void(const TensorPlace &)> &visit)
{
    forEachGraph(model, [&](const GraphPath &path, const Graph &graph) {
        const auto visitWeights = [&](Definition::Kind kind, const auto &weights) {
            for (std::size_t position = 0; const auto &weight : weights)
                visit({{kind, path, position++}, weight->name(), {}, 0, weight});
        };
        visitWeights(Definition::Kind::Initializer, graph.initializers);
        visitWeights(Definition::Kind::SparseInitializer, graph.sparseInitializers);
        for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
            if (!node->attributes.empty())
                std::ranges::for_each(tensorsIn({path, position}, *node), std::cref(visit));
            ++position;
        }
    });
}

std::optional<TensorData> realConstant(const Model &model, const NodePath &reader,
                                       std::string_view name)
{
    const auto place = constantPlace(model, reader, name);
    const auto data = place ? dataOf(place->tensor) : Failure(Error{});
    return data && data->bytes && data->type->partCount() == 1 ? std::optional(*data)
                                                               : std::nullopt;
}

} // namespace smith
