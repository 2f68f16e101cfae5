#include "core/analysis/diff/diff_graph.h"

#include "core/base/text.h"
#include "core/model/bytes/wire.h"
#include "core/model/graph/topological_order.h"
#include "core/model/tensor/constants.h"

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

DiffGraph::DiffGraph(DiffSide &whole, GraphId id)
    : side(whole),
      model(whole.index.model()),
      path(whole.index.pathOf(id)),
      graph(whole.index.graph(id)),
      m_id(id)
{
    const GraphIndex &index = side.index;
    for (const ValueId weight : index.weights(id))
        entryOf(weight);
    for (const ValueId input : index.declaredValues(id, Role::Input)) {
        if (!input)
            inputs.push_back(&values.emplace_back());
        else if (side.values[input] == nullptr)
            inputs.push_back(entryOf(input));
    }
    const std::vector<NodeId> order = topologicalOrder(index, id).nodes;
    nodes.reserve(order.size());
    for (const NodeId node : order) {
        if (const ValueId output = index.output(node);
            index.node(node).is("Constant") && output && entryOf(output)->constant)
            continue;
        DiffNode &entry = nodes.emplace_back(&index.node(node), index.positionOf(node), node);
        for (const ValueId output : index.outputs(node)) {
            if (output) {
                entryOf(output)->producer = &entry;
                entryOf(output)->slot = entry.outputs.size();
            }
            entry.outputs.push_back(entryOf(output));
        }
    }
    for (DiffNode &entry : nodes) {
        for (const ValueId input : index.inputs(entry.id))
            entry.inputs.push_back(read(input));
        while (!entry.inputs.empty() && entry.inputs.back() == nullptr)
            entry.inputs.pop_back();
        for (const ValueId captured : index.captures(entry.id))
            read(captured);
        hashContent(entry);
    }
    for (const ValueId output : index.declaredValues(id, Role::Output))
        outputs.push_back(output ? read(output) : &values.emplace_back());
    hashSurroundings();
}

DiffValue *DiffGraph::find(std::string_view name) const
{
    return std::as_const(side.values)[side.index.find(m_id, name)];
}

bool DiffGraph::holds(const DiffNode *entry) const
{
    return !nodes.empty() && !std::less()(entry, &nodes.front()) &&
           !std::less()(&nodes.back(), entry);
}

// The outermost graph that mentions a value makes its entry, since it is built first.
DiffValue *DiffGraph::entryOf(ValueId value)
{
    if (!value)
        return nullptr;
    DiffValue *&entry = side.values[value];
    if (entry == nullptr) {
        entry = &values.emplace_back(side.index.name(value));
        entry->constant = side.index.storedTensor(value);
        if (entry->constant)
            entry->fingerprint = fingerprintOf(*entry->constant, entry->isFingerprintWhole);
    }
    return entry;
}

DiffValue *DiffGraph::read(ValueId value)
{
    DiffValue *entry = entryOf(value);
    if (entry != nullptr)
        entry->isRead = true;
    return entry;
}

void DiffGraph::hashContent(DiffNode &entry)
{
    constexpr std::uint64_t fewestOfAWeight = 8;
    const onnx::NodeProto &proto = entry.node->proto();
    entry.operatorHash = absl::HashOf(
        proto.op_type(), isDefaultDomain(proto.domain()) ? std::string_view() : proto.domain(),
        proto.overload());
    // A sum, since the order of attributes means nothing.
    std::uint64_t hash = entry.operatorHash;
    for (const Ref<Attribute> &attribute : entry.node->attributes) {
        const auto value = valueOf(*attribute);
        const auto hashOf = [&](const auto &content) {
            return hashOfValue(content, entry.isHashWhole);
        };
        hash += absl::HashOf(attribute->name(), static_cast<int>(typeOf(*attribute)),
                             attribute->proto().ref_attr_name(),
                             value ? std::visit(hashOf, *value) : 0);
    }
    for (const DiffValue *input : entry.inputs) {
        const bool isConstant = input != nullptr && input->constant;
        hash = absl::HashOf(hash, input != nullptr, isConstant ? input->fingerprint : 0);
        if (isConstant) {
            entry.isHashWhole = entry.isHashWhole && input->isFingerprintWhole;
            entry.hasWeight =
                entry.hasWeight || sizeOf(*input->constant).elements >= fewestOfAWeight;
        }
    }
    entry.contentHash = hash;
}

void DiffGraph::hashSurroundings()
{
    const auto isOurs = [&](const DiffValue *value) {
        return value != nullptr && holds(value->producer);
    };
    for (const auto &[index, output] : outputs | std::views::enumerate) {
        if (isOurs(output))
            output->producer->futureHash += absl::HashOf(index);
    }
    for (const DiffNode &reader : nodes | std::views::reverse) {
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
