#include "core/diff/indexed_graph.h"

#include "core/base/text.h"
#include "core/bytes/wire.h"
#include "core/model/reads.h"
#include "core/tensor/constants.h"

#include <absl/hash/hash.h>

namespace smith {
namespace {

// Clears `isWhole` unless equal hashes prove equal tensors.
std::uint64_t fingerprintOf(const AnyTensor &tensor, bool &isWhole)
{
    const auto data = dataOf(tensor);
    if (data && data->strings)
        return absl::HashOf(data->dims, *data->strings);
    const auto head = data.and_then([](const TensorData &found) {
        return found.bytes->slice({0, std::min(found.bytes->size(), largestDataInMemory)});
    });
    isWhole = isWhole && head && head->size() == data->bytes->size();
    return head ? absl::HashOf(data->type->code, data->dims, *head)
                : absl::HashOf(formatType(tensor));
}

std::uint64_t hashOfValue(const auto &value, bool &isWhole)
{
    using Value = std::remove_cvref_t<decltype(value)>;
    if constexpr (std::is_same_v<Value, float>) {
        return std::bit_cast<std::uint32_t>(value);
    } else if constexpr (std::is_same_v<Value, std::int64_t> ||
                         std::is_same_v<Value, std::string>) {
        return absl::HashOf(value);
    } else if constexpr (std::is_same_v<Value, onnx::TypeProto>) {
        return absl::HashOf(value.SerializeAsString());
    } else if constexpr (std::is_same_v<Value, Ref<Graph>>) {
        return 0; // compared as graphs
    } else if constexpr (std::ranges::range<Value>) {
        std::uint64_t hash = value.size();
        for (const auto &item : value)
            hash = absl::HashOf(hash, hashOfValue(item, isWhole));
        return hash;
    } else {
        return fingerprintOf(value, isWhole);
    }
}

} // namespace

std::string operatorName(const Node &node)
{
    const onnx::NodeProto &proto = node.proto();
    return printable((isDefaultDomain(proto.domain()) ? "" : proto.domain() + ".") + node.op() +
                     (proto.overload().empty() ? "" : ":" + proto.overload()));
}

IndexedGraph::IndexedGraph(const Model &whole, GraphPath place, IndexedGraph *outer)
    : model(whole), path(std::move(place)), graph(graphAt(model, path)), m_outer(outer)
{
    m_byName.reserve(graph.nodes.size() + graph.initializers.size());
    for (const Ref<Tensor> &weight : graph.initializers)
        defineConstant(weight->name(), weight);
    for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
        defineConstant(weight->name(), weight);
    std::vector<std::string_view> inputNames(
        std::from_range, graph.inputs | std::views::transform(&ValueInfo::name));
    std::vector<std::string_view> outputNames(
        std::from_range, graph.outputs | std::views::transform(&ValueInfo::name));
    if (path.isFunctionBody()) {
        inputNames.assign_range(model.functions[*path.function]->proto().input());
        outputNames.assign_range(model.functions[*path.function]->proto().output());
    }
    for (const std::string_view name : inputNames) {
        if (!m_byName.contains(name))
            inputs.push_back(&define(name));
    }

    const auto records =
        graph.nodes | std::views::transform(&Ref<Node>::get) | std::ranges::to<std::vector>();
    std::vector<std::size_t> order = workingOrder(graph);
    if (order.size() < records.size()) // a cycle
        order.assign_range(std::views::iota(0UZ, records.size()));
    nodes.reserve(records.size());
    for (const std::size_t position : order) {
        const Node &node = *records[position];
        if (const auto value =
                node.is("Constant") ? constantOutput(node).and_then(asTensor) : std::nullopt) {
            defineConstant(node.firstOutput(), *value);
            continue;
        }
        IndexedNode &indexed = nodes.emplace_back(&node, position);
        for (const std::string &name : node.proto().output()) {
            IndexedValue *output = name.empty() ? nullptr : &define(name);
            if (output != nullptr)
                std::tie(output->producer, output->slot) =
                    std::pair(&indexed, indexed.outputs.size());
            indexed.outputs.push_back(output);
        }
    }
    for (IndexedNode &indexed : nodes) {
        for (const std::string &name : indexed.node->proto().input())
            indexed.inputs.push_back(read(name));
        while (!indexed.inputs.empty() && indexed.inputs.back() == nullptr)
            indexed.inputs.pop_back();
        if (indexed.node->hasSubgraphs())
            forEachCapture(*indexed.node, [this](std::string_view name) { read(name); });
        hashContent(indexed);
    }
    for (const std::string_view name : outputNames)
        outputs.push_back(name.empty() ? &define(name) : read(name));
    hashSurroundings();
}

IndexedValue *IndexedGraph::find(std::string_view name) const
{
    const auto found = m_byName.find(name);
    if (found != m_byName.end())
        return found->second;
    return m_outer != nullptr ? m_outer->find(name) : nullptr;
}

bool IndexedGraph::holds(const IndexedNode *indexed) const
{
    return !nodes.empty() && !std::less()(indexed, &nodes.front()) &&
           !std::less()(&nodes.back(), indexed);
}

IndexedValue &IndexedGraph::define(std::string_view name)
{
    return *(m_byName[name] = &values.emplace_back(name));
}

void IndexedGraph::defineConstant(std::string_view name, const AnyTensor &tensor)
{
    IndexedValue &value = define(name);
    value.constant = tensor;
    value.fingerprint = fingerprintOf(tensor, value.isFingerprintWhole);
}

// A broken model may read what nothing defines.
IndexedValue *IndexedGraph::read(std::string_view name)
{
    if (name.empty())
        return nullptr;
    IndexedValue *found = find(name);
    IndexedValue &value = found != nullptr ? *found : define(name);
    value.isRead = true;
    return &value;
}

void IndexedGraph::hashContent(IndexedNode &indexed)
{
    constexpr std::uint64_t fewestOfAWeight = 8;
    const onnx::NodeProto &proto = indexed.node->proto();
    indexed.operatorHash = absl::HashOf(
        proto.op_type(), isDefaultDomain(proto.domain()) ? std::string_view() : proto.domain(),
        proto.overload());
    // A sum, since the order of attributes means nothing.
    std::uint64_t hash = indexed.operatorHash;
    for (const Ref<Attribute> &attribute : indexed.node->attributes) {
        const auto value = valueOf(*attribute);
        const auto hashOf = [&](const auto &content) {
            return hashOfValue(content, indexed.isHashWhole);
        };
        hash += absl::HashOf(attribute->name(), static_cast<int>(typeOf(*attribute)),
                             attribute->proto().ref_attr_name(),
                             value ? std::visit(hashOf, *value) : 0);
    }
    for (const IndexedValue *input : indexed.inputs) {
        const bool isConstant = input != nullptr && input->constant;
        hash = absl::HashOf(hash, input != nullptr, isConstant ? input->fingerprint : 0);
        if (isConstant) {
            indexed.isHashWhole = indexed.isHashWhole && input->isFingerprintWhole;
            indexed.hasWeight =
                indexed.hasWeight || sizeOf(*input->constant).elements >= fewestOfAWeight;
        }
    }
    indexed.contentHash = hash;
}

void IndexedGraph::hashSurroundings()
{
    const auto isOurs = [&](const IndexedValue *value) {
        return value != nullptr && holds(value->producer);
    };
    for (const auto &[index, output] : outputs | std::views::enumerate) {
        if (isOurs(output))
            output->producer->futureHash += absl::HashOf(index);
    }
    for (const IndexedNode &reader : nodes | std::views::reverse) {
        for (const auto &[slot, input] : reader.inputs | std::views::enumerate) {
            if (!isOurs(input))
                continue;
            input->producer->readersHash += absl::HashOf(reader.contentHash, slot);
            input->producer->futureHash +=
                absl::HashOf(reader.contentHash, reader.futureHash, slot);
        }
    }
}

} // namespace smith
