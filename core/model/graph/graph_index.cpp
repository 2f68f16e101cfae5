#include "core/model/graph/graph_index.h"

#include "core/model/tensor/constants.h"

namespace smith {

GraphId GraphIndex::graphAt(const GraphPath &path) const
{
    GraphId graph = m_tables.root(path.function);
    for (const SubgraphStep &step : path.steps) {
        const auto candidates = subgraphs(m_tables.nodeAt(graph, step.node));
        graph = *std::ranges::find(candidates, step,
                                   [&](GraphId inner) { return pathOf(inner).steps.back(); });
    }
    return graph;
}

std::vector<GraphId> GraphIndex::graphs() const
{
    std::vector all{mainGraph()};
    for (std::size_t function = 0; function < model().functions.size(); ++function) {
        if (!m_tables[bodyOf(function)].isErased)
            all.push_back(bodyOf(function));
    }
    for (const NodeId node : allNodes())
        all.append_range(subgraphs(node));
    return all;
}

std::optional<std::int64_t> GraphIndex::opset(GraphId graph, std::string_view domain) const
{
    return opsetVersion(model(), pathOf(graph), domain);
}

std::vector<NodeId> GraphIndex::nodes(GraphId graph) const
{
    m_tables.load(graph);
    const GraphEntry &entry = m_tables[graph];
    std::vector<NodeId> all;
    all.reserve(entry.nodes.size());
    std::span<const NodeId> rest = entry.nodes;
    for (const auto &[position, added] : entry.newNodes) {
        const std::size_t count = position - (entry.nodes.size() - rest.size());
        all.append_range(rest.first(count));
        all.append_range(added);
        rest = rest.subspan(count);
    }
    all.append_range(rest);
    std::erase_if(all, [&](NodeId node) { return m_tables[node].isErased; });
    return all;
}

std::vector<ValueId> GraphIndex::values(GraphId graph) const
{
    m_tables.load(graph);
    std::vector<ValueId> all = m_tables[graph].values;
    std::erase_if(all, [&](ValueId value) { return kind(value) == ValueKind::Undefined; });
    return all;
}

std::vector<ValueId> GraphIndex::weights(GraphId graph) const
{
    std::vector<ValueId> all = values(graph);
    std::erase_if(all, [&](ValueId value) { return !isWeight(value); });
    std::ranges::sort(all, {},
                      [&](ValueId value) { return std::pair(kind(value), slotOf(value)); });
    return all;
}

std::vector<Ref<ValueInfo>> GraphIndex::declarations(GraphId graph, Role role) const
{
    std::vector<Ref<ValueInfo>> all;
    m_tables[graph].list(role).forEach(
        [&](std::size_t, const Ref<ValueInfo> &info) { all.push_back(info); });
    return all;
}

std::vector<ValueId> GraphIndex::declaredValues(GraphId graph, Role role) const
{
    std::vector<ValueId> all;
    m_tables[graph].list(role).forEach([&](std::uint32_t position, const Ref<ValueInfo> &info) {
        all.push_back(
            m_tables.resolve(graph, m_tables.declaredName({graph, role, position}, *info)));
    });
    return all;
}

void GraphIndex::appendWithSubgraphs(GraphId graph, std::vector<NodeId> &all) const
{
    for (const NodeId node : nodes(graph)) {
        all.push_back(node);
        for (const GraphId inner : m_tables[node].subgraphs)
            appendWithSubgraphs(inner, all);
    }
}

std::vector<NodeId> GraphIndex::allNodes() const
{
    std::vector<NodeId> all;
    appendWithSubgraphs(mainGraph(), all);
    for (std::size_t function = 0; function < model().functions.size(); ++function)
        appendWithSubgraphs(bodyOf(function), all);
    return all;
}

std::vector<NodeId> GraphIndex::nodesWithin(NodeId node) const
{
    std::vector<NodeId> all;
    for (const GraphId inner : m_tables[node].subgraphs)
        appendWithSubgraphs(inner, all);
    return all;
}

NodeId GraphIndex::ancestorIn(GraphId graph, NodeId node) const
{
    while (node && graphOf(node) != graph)
        node = ownerOf(graphOf(node));
    return node;
}

std::string GraphIndex::label(NodeId node) const
{
    const NodeEntry &entry = m_tables[node];
    const bool hasPlace = !entry.isNew && pathOf(entry.graph).isMain();
    return nodeLabel(*entry.record, hasPlace ? std::optional(entry.position) : std::nullopt);
}

ValueId GraphIndex::input(NodeId node, std::size_t slot) const
{
    const auto &all = m_tables.withInputs(node).inputs;
    return slot < all.size() ? all[slot].value : ValueId();
}

ValueId GraphIndex::output(NodeId node, std::size_t slot) const
{
    const auto &all = m_tables[node].outputs;
    return slot < all.size() ? all[slot] : ValueId();
}

ValueIds GraphIndex::inputs(NodeId node) const
{
    ValueIds all;
    for (const NodeEntry::Input &input : m_tables.withInputs(node).inputs)
        all.push_back(input.value);
    return all;
}

ValueIds GraphIndex::outputs(NodeId node) const
{
    return {m_tables[node].outputs.begin(), m_tables[node].outputs.end()};
}

ValueIds GraphIndex::captures(NodeId node) const
{
    ValueIds all;
    absl::flat_hash_set<ValueId> seen;
    for (const GraphId inner : m_tables[node].subgraphs) {
        const auto noteOuter = [&](const auto &values) {
            for (const ValueId value : values) {
                if (!value || graphOf(value) == inner || seen.contains(value))
                    continue;
                seen.insert(value);
                all.push_back(value);
            }
        };
        for (const NodeId reader : nodes(inner))
            noteOuter(reads(reader));
        noteOuter(declaredValues(inner, Role::Output));
    }
    return all;
}

ValueIds GraphIndex::reads(NodeId node) const
{
    const NodeEntry &entry = m_tables.withInputs(node);
    ValueIds all;
    for (const NodeEntry::Input &input : entry.inputs) {
        if (input.value)
            all.push_back(input.value);
    }
    if (!entry.subgraphs.empty())
        std::ranges::copy(captures(node), std::back_inserter(all));
    return all;
}

Ref<OperatorSchema> GraphIndex::schemaFor(GraphId graph, const Node &record) const
{
    auto imported = importedSchema(model(), pathOf(graph), record.key());
    if (imported && !imported->isRuntimeOnly)
        return imported;
    const auto function = findFunction(record.key(), record.proto().overload());
    return function ? functionSchema(*model().functions[*function]) : imported;
}

std::optional<std::size_t> GraphIndex::calledFunction(NodeId node) const
{
    return findFunction(this->node(node).key(), this->node(node).proto().overload());
}

std::optional<std::size_t> GraphIndex::findFunction(OpKey op, std::string_view overload) const
{
    const auto &functions = model().functions;
    if (functions.empty())
        return std::nullopt;
    if (m_functions.empty()) {
        for (std::size_t position = 0; position < functions.size(); ++position) {
            const onnx::FunctionProto &function = functions[position]->proto();
            m_functions.try_emplace({{function.domain(), function.name()}, function.overload()},
                                    position);
        }
    }

    const auto found = m_functions.find({op, overload});
    return found == m_functions.end() ? std::nullopt : std::optional(found->second);
}

ValueId GraphIndex::find(GraphId graph, std::string_view name) const
{
    const ValueId value = m_tables.find(graph, name);
    return kind(value) == ValueKind::Undefined ? ValueId() : value;
}

bool GraphIndex::isWeight(ValueId value) const
{
    return kind(value) == ValueKind::Initializer || kind(value) == ValueKind::SparseInitializer;
}

Subject GraphIndex::subjectOf(ValueId value) const
{
    return {.graph = graph(graphOf(value)).id, .value = std::string(name(value))};
}

std::vector<NodeSlot> GraphIndex::uses(ValueId value) const
{
    if (!value)
        return {};
    return {std::from_range, m_tables.withUses(value).uses};
}

NodeId GraphIndex::firstReader(ValueId value) const
{
    const auto &all = m_tables.withUses(value).uses;
    const auto first = std::ranges::min_element(all, {}, [&](NodeSlot use) {
        return std::pair(positionOf(ancestorIn(graphOf(value), use.node)), positionOf(use.node));
    });
    return first == all.end() ? NodeId() : first->node;
}

std::size_t GraphIndex::useCount(ValueId value, std::size_t enough) const
{
    const std::size_t slots = m_tables.withUses(value, enough).uses.size();
    if (slots >= enough)
        return slots;
    return slots +
           static_cast<std::size_t>(std::ranges::count(
               m_tables.withDeclarations(value).declarations, Role::Output, &Declaration::role));
}

bool GraphIndex::isUsedInTraining(ValueId value) const
{
    if (!value || model().trainingInfos.empty() || graphOf(value) != mainGraph())
        return false;
    if (!m_trainingNames)
        m_trainingNames = trainingNames(model());
    return m_trainingNames->contains(name(value));
}

const Ref<ValueInfo> &GraphIndex::recordOf(Declaration declaration) const
{
    return m_tables[declaration.graph].list(declaration.role)[declaration.position];
}

Ref<ValueInfo> GraphIndex::declaration(ValueId value, Role role) const
{
    if (!value)
        return nullptr;
    const auto &all = m_tables.withDeclarations(value).declarations;
    const auto found = std::ranges::find(all, role, &Declaration::role);
    return found == all.end() ? nullptr : recordOf(*found);
}

const onnx::TypeProto *GraphIndex::declaredType(ValueId value) const
{
    if (!value)
        return nullptr;
    for (const Declaration &declared : m_tables.withDeclarations(value).declarations) {
        if (declared.graph == graphOf(value) && recordOf(declared)->proto().has_type())
            return &recordOf(declared)->proto().type();
    }
    return nullptr;
}

bool GraphIndex::isFeedable(ValueId value) const
{
    if (!isWeight(value))
        return kind(value) == ValueKind::Input;
    // Before IR 4 every weight of the main graph had to be listed as an input.
    return (model().proto().ir_version() >= 4 || graphOf(value) != mainGraph()) &&
           isDeclaredAs(value, Role::Input);
}

std::optional<AnyTensor> GraphIndex::storedTensor(ValueId value) const
{
    switch (kind(value)) {
    case ValueKind::Initializer:
        return m_tables[graphOf(value)].initializers[slotOf(value)];
    case ValueKind::SparseInitializer:
        return m_tables[graphOf(value)].sparseInitializers[slotOf(value)];
    case ValueKind::NodeOutput:
        return constantOutput(node(producer(value))).and_then(asTensor);
    case ValueKind::Input:
    case ValueKind::Undefined:
        break;
    }
    return std::nullopt;
}

Ref<Tensor> GraphIndex::denseTensor(ValueId value) const
{
    const auto stored = storedTensor(value);
    const auto *dense = stored ? std::get_if<Ref<Tensor>>(&*stored) : nullptr;
    return dense != nullptr ? *dense : nullptr;
}

} // namespace smith
