#include "core/model/graph/graph_tables.h"

#include "core/model/scope.h"

namespace smith {
namespace {

constexpr std::size_t scansWorthOneLoad = 128;

SharedList<ValueInfo> untypedDeclarations(const auto &names)
{
    return SharedList<ValueInfo>(names | std::views::transform(untypedDeclaration) |
                                 std::ranges::to<std::vector>());
}

template <class Key>
Key nextId(const auto &entries)
{
    return {static_cast<std::uint32_t>(entries.size())};
}

} // namespace

GraphId GraphTables::root(std::optional<std::size_t> function)
{
    if (const auto known = m_roots.find(function); known != m_roots.end())
        return known->second;
    if (!function)
        return m_roots[function] = addGraph(model.graph, {}, {});
    const Ref<Function> &record = model.functions[*function];
    const GraphId body = addGraph({record, &record->body}, {function, {}}, {});
    (*this)[body].list(Role::Input) = ListDraft(untypedDeclarations(record->proto().input()));
    (*this)[body].list(Role::Output) = ListDraft(untypedDeclarations(record->proto().output()));
    return m_roots[function] = body;
}

GraphId GraphTables::parentOf(GraphId graph)
{
    const NodeId owner = (*this)[graph].owner;
    return owner ? (*this)[owner].graph : GraphId();
}

GraphId GraphTables::addGraph(Ref<Graph> record, GraphPath path, NodeId owner, bool isNew)
{
    const auto id = nextId<GraphId>(m_graphs);
    const Graph &graph = *record;
    m_graphs.push_back(
        {std::move(record),
         std::move(path),
         owner,
         ListDraft(graph.initializers),
         ListDraft(graph.sparseInitializers),
         {ListDraft(graph.inputs), ListDraft(graph.outputs), ListDraft(graph.valueInfos)},
         isNew});
    return id;
}

NodeId GraphTables::addNode(const Node &record, GraphId graph, std::size_t position, bool isNew)
{
    const auto id = nextId<NodeId>(m_nodes);
    NodeEntry &node = m_nodes.emplace_back(&record, graph, static_cast<std::uint32_t>(position));
    node.isNew = isNew;
    for (const std::string &name : record.proto().output()) {
        node.outputs.push_back(name.empty()
                                   ? ValueId()
                                   : define(graph, isNew ? intern(name) : name,
                                            ValueKind::NodeOutput, node.outputs.size(), id));
    }
    for (std::size_t at = 0; at < record.attributes.size(); ++at) {
        const Attribute &attribute = *record.attributes[at];
        for (std::size_t index = 0; index < attribute.subgraphCount(); ++index)
            node.subgraphs.push_back(addGraph(attribute.subgraph(index),
                                              (*this)[graph].path.child({position, at, index}), id,
                                              isNew || (*this)[graph].isNew));
    }
    return id;
}

ValueId GraphTables::define(GraphId graph, std::string_view name, ValueKind kind, std::size_t slot,
                            NodeId producer)
{
    GraphEntry &scope = (*this)[graph];
    const auto [named, isNew] = scope.valueByName.try_emplace(name, nextId<ValueId>(m_values));
    ValueId id = named->second;
    if (isNew || (*this)[id].kind != ValueKind::Undefined) {
        id = nextId<ValueId>(m_values);
        m_values.emplace_back(name, graph);
        scope.values.push_back(id);
    }
    ValueEntry &value = (*this)[id];
    value.kind = kind;
    value.slot = static_cast<std::uint32_t>(slot);
    value.producer = producer;
    return id;
}

void GraphTables::link(NodeSlot input, ValueId value)
{
    auto &inputs = (*this)[input.node].inputs;
    inputs.resize(std::max<std::size_t>(inputs.size(), input.slot + 1));
    NodeEntry::Input &edge = inputs[input.slot];
    if (edge.value) {
        auto &uses = (*this)[edge.value].uses;
        const NodeSlot moved = uses[edge.use] = uses.back();
        (*this)[moved.node].inputs[moved.slot].use = edge.use;
        uses.pop_back();
    }
    edge = {value};
    if (value) {
        edge.use = static_cast<std::uint32_t>((*this)[value].uses.size());
        (*this)[value].uses.push_back(input);
    }
}

NodeId GraphTables::nodeAt(GraphId graph, std::size_t position)
{
    GraphEntry &scope = (*this)[graph];
    if (scope.isLoaded)
        return scope.nodes[position];
    NodeId &node = scope.visitedNodes[position];
    if (!node)
        node = addNode(*scope.record->nodes[position], graph, position, false);
    return node;
}

// A function's inputs and outputs are records of our own making, which the model does not hold.
std::string_view GraphTables::declaredName(Declaration declaration, const ValueInfo &info)
{
    const GraphPath &path = (*this)[declaration.graph].path;
    if (copiesNames || !path.isFunctionBody() || declaration.role == Role::ValueInfo)
        return info.name();
    const onnx::FunctionProto &function = model.functions[*path.function]->proto();
    const int position = static_cast<int>(declaration.position);
    return declaration.role == Role::Input ? function.input(position) : function.output(position);
}

// Loads the graph instead, once scanning it has cost enough.
bool GraphTables::mayScan(GraphId graph, std::size_t scans)
{
    GraphEntry &scope = (*this)[graph];
    scope.scans += scans;
    if (scope.scans > scansWorthOneLoad)
        load(graph);
    return !scope.isLoaded;
}

// A scan covers one graph, so a name that occurs in subgraphs needs them loaded.
bool GraphTables::mayScanFor(const ValueEntry &value)
{
    if (!mayScan(value.graph))
        return false;
    std::size_t subgraphs = 0;
    bool isMentioned = false;
    forEachSubgraph({}, *(*this)[value.graph].record, [&](const GraphPath &, const Graph &inner) {
        isMentioned = isMentioned || occursIn(inner, value.name);
        ++subgraphs;
    });
    return mayScan(value.graph, isMentioned ? scansWorthOneLoad : subgraphs);
}

ValueId GraphTables::scanFor(GraphId graph, std::string_view name, std::size_t near)
{
    GraphEntry &scope = (*this)[graph];
    const auto definition = findLocalDefinition(model, {scope.path, near}, name);
    if (!definition)
        return {};
    const std::size_t position = definition->position;
    switch (definition->kind) {
    case Definition::Kind::Input:
        return define(
            graph,
            lasting(declaredName({graph, Role::Input, static_cast<std::uint32_t>(position)},
                                 *scope.list(Role::Input).base()[position])),
            ValueKind::Input, position);
    case Definition::Kind::Initializer:
        return define(graph, scope.record->initializers[position]->name(), ValueKind::Initializer,
                      position);
    case Definition::Kind::SparseInitializer:
        return define(graph, scope.record->sparseInitializers[position]->name(),
                      ValueKind::SparseInitializer, position);
    case Definition::Kind::Node:
        break;
    }
    nodeAt(graph, position);
    return scope.valueByName.at(name);
}

ValueId GraphTables::findLocal(GraphId graph, std::string_view name, std::size_t near)
{
    const GraphEntry &scope = (*this)[graph];
    if (!scope.isLoaded && !scope.valueByName.contains(name) && mayScan(graph))
        return scanFor(graph, name, near);
    const auto found = scope.valueByName.find(name);
    return found == scope.valueByName.end() ? ValueId() : found->second;
}

ValueId GraphTables::find(GraphId graph, std::string_view name, std::size_t near)
{
    for (GraphId scope = graph; scope && !name.empty(); scope = parentOf(scope)) {
        if (const ValueId value = findLocal(scope, name, scope == graph ? near : 0))
            return value;
    }
    return {};
}

ValueId GraphTables::resolve(GraphId graph, std::string_view name, std::size_t near)
{
    const ValueId value = find(graph, name, near);
    if (value || name.empty())
        return value;
    return define(root((*this)[graph].path.function), lasting(name), ValueKind::Undefined);
}

NodeEntry &GraphTables::withInputs(NodeId node)
{
    NodeEntry &entry = (*this)[node];
    if (std::exchange(entry.isLinked, true))
        return entry;
    entry.inputs.resize(entry.record->inputCount());
    for (std::uint32_t slot = 0; slot < entry.inputs.size(); ++slot)
        link({node, slot}, resolve(entry.graph, entry.record->input(slot), entry.position));
    return entry;
}

ValueEntry &GraphTables::withUses(ValueId value, std::size_t enough)
{
    ValueEntry &entry = (*this)[value];
    if (entry.hasAllUses || entry.uses.size() >= enough || !mayScanFor(entry))
        return entry;
    const auto reads = [&](const Node &node) {
        return std::ranges::contains(node.proto().input(), entry.name);
    };
    // Readers that an editor has turned to other values no longer count, so `enough` may be too
    // few.
    const SharedList<Node> &nodes = (*this)[entry.graph].record->nodes;
    for (const std::size_t limit : {enough, SIZE_MAX}) {
        const auto positions = nodes.positionsWith(keyOf(entry.name), reads, limit);
        for (const std::size_t position : positions)
            withInputs(nodeAt(entry.graph, position));
        entry.hasAllUses = positions.size() < limit;
        if (entry.hasAllUses || entry.uses.size() >= enough)
            break;
    }
    return entry;
}

ValueEntry &GraphTables::withDeclarations(ValueId value)
{
    ValueEntry &entry = (*this)[value];
    if (entry.hasAllDeclarations || !mayScanFor(entry))
        return entry;
    for (const Role role : {Role::Input, Role::Output, Role::ValueInfo}) {
        for (const std::size_t position :
             positionsNamed((*this)[entry.graph].list(role).base(), entry.name))
            entry.declarations.push_back({entry.graph, role, static_cast<std::uint32_t>(position)});
    }
    entry.hasAllDeclarations = true;
    return entry;
}

void GraphTables::defineSources(GraphId graph)
{
    GraphEntry &scope = (*this)[graph];
    const auto defineWeights = [&](const auto &list, ValueKind kind) {
        std::vector<std::pair<std::size_t, std::string_view>> weights;
        list.forEach([&](std::size_t position, const auto &weight) {
            if (position < list.base().size())
                weights.emplace_back(position, weight->name());
        });
        // Of two weights with one name, runtimes take the last.
        for (const auto &[position, name] : weights | std::views::reverse) {
            const auto known = scope.valueByName.find(name);
            const bool wasScanned = known != scope.valueByName.end() &&
                                    (*this)[known->second].kind == kind &&
                                    (*this)[known->second].slot == position;
            if (!wasScanned)
                define(graph, lasting(name), kind, position);
        }
    };
    defineWeights(scope.initializers, ValueKind::Initializer);
    defineWeights(scope.sparseInitializers, ValueKind::SparseInitializer);
    scope.list(Role::Input).forEach([&](std::uint32_t position, const Ref<ValueInfo> &input) {
        if (!scope.valueByName.contains(input->name()))
            define(graph, lasting(declaredName({graph, Role::Input, position}, *input)),
                   ValueKind::Input, position);
    });
}

void GraphTables::attachDeclarations(GraphId graph)
{
    for (const Role role : {Role::Input, Role::Output, Role::ValueInfo}) {
        const ListDraft<ValueInfo> &list = (*this)[graph].list(role);
        list.forEach([&](std::uint32_t position, const Ref<ValueInfo> &info) {
            const ValueId value = position < list.base().size()
                                      ? resolve(graph, declaredName({graph, role, position}, *info))
                                      : ValueId();
            if (value && !((*this)[value].hasAllDeclarations && (*this)[value].graph == graph))
                (*this)[value].declarations.push_back({graph, role, position});
        });
    }
}

void GraphTables::load(GraphId graph)
{
    GraphEntry &scope = (*this)[graph];
    if (std::exchange(scope.isLoaded, true))
        return;
    const Graph &record = *scope.record;
    scope.valueByName.reserve(record.nodes.size() + record.initializers.size());
    scope.nodes.reserve(record.nodes.size());
    defineSources(graph);
    for (const Ref<Node> &node : record.nodes) {
        const auto visited = scope.visitedNodes.find(scope.nodes.size());
        scope.nodes.push_back(visited != scope.visitedNodes.end()
                                  ? visited->second
                                  : addNode(*node, graph, scope.nodes.size(), false));
    }
    scope.visitedNodes = {};
    for (const NodeId node : scope.nodes) {
        for (const GraphId inner : withInputs(node).subgraphs)
            load(inner);
    }
    attachDeclarations(graph);
}

void GraphTables::forgetConstancy(NodeId node)
{
    for (std::vector pending{node}; !pending.empty();) {
        NodeEntry &entry = (*this)[pending.back()];
        pending.pop_back();
        // An owner depends on what its subgraphs capture, whether or not their nodes were asked
        // about.
        if (const NodeId owner = (*this)[entry.graph].owner)
            pending.push_back(owner);
        if (!std::exchange(entry.constancy, std::nullopt))
            continue;
        for (const ValueId output : entry.outputs) {
            if (output)
                pending.append_range((*this)[output].uses | std::views::transform(&NodeSlot::node));
        }
    }
}

void GraphTables::forgetAllConstancy()
{
    for (NodeEntry &node : m_nodes)
        node.constancy.reset();
    functionConstancy.clear();
}

} // namespace smith
