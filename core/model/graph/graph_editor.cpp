// The part of GraphEditor that creates, changes and erases nodes, and changes the header.
#include "core/model/graph/graph_editor.h"

#include "core/model/graph/mentions.h"

namespace smith {

GraphEditor::GraphEditor(const Ref<Model> &snapshot)
    : GraphEditor(snapshot, std::make_shared<Model>(*snapshot))
{}

GraphEditor::GraphEditor(const Ref<Model> &snapshot, std::shared_ptr<Model> copy)
    : GraphIndex(*copy),
      m_snapshot(snapshot),
      m_model(std::move(copy)),
      m_valueNames(freshValueNames(*snapshot))
{
    m_tables.copiesNames = true;
}

std::string GraphEditor::freshNodeName(GraphId graph, const std::string &stem)
{
    auto names = m_nodeNames.find(graph);
    if (names == m_nodeNames.end())
        names = m_nodeNames.emplace(graph, freshNodeNames(this->graph(graph))).first;
    return names->second.claim(stem);
}

// The record is copied once, however often the node changes.
Node &GraphEditor::draftOf(NodeId node)
{
    NodeEntry &entry = m_tables.withInputs(node);
    ENSURE(!entry.isErased);
    std::shared_ptr<Node> &draft = m_drafts[node];
    if (!draft)
        draft = std::make_shared<Node>(*entry.record);
    entry.record = draft.get();
    return *draft;
}

// An operator that comes or goes may change the constancy of the node or the function around it.
void GraphEditor::noteOperator(NodeId node)
{
    if (const NodeId owner = ownerOf(graphOf(node)))
        m_tables.forgetConstancy(owner);
    if (pathOf(graphOf(node)).function && !m_tables.functionConstancy.empty() &&
        constancyOfOperator(node) != Constancy::Constant)
        m_tables.forgetAllConstancy();
}

NodeId GraphEditor::create(Place place, NewNode node)
{
    Node record;
    record.id = newId();
    onnx::NodeProto &proto = record.mutableProto();
    proto.set_op_type(node.op.name);
    if (!node.op.domain.empty())
        proto.set_domain(node.op.domain);
    if (!node.nameStem.empty())
        proto.set_name(freshNodeName(place.graph, node.nameStem));
    proto.add_output(freshValueName(node.outputStem));
    record.attributes = std::move(node.attributes);
    importDomain(place.graph, node.op.domain);
    const NodeId created = insert(place, record);
    for (std::size_t slot = 0; slot < node.inputs.size(); ++slot)
        setInput(created, slot, node.inputs[slot]);
    return created;
}

NodeId GraphEditor::insert(Place place, const Node &record)
{
    GraphEntry &graph = m_tables[place.graph];
    const bool isAnchorNew = place.anchor && m_tables[place.anchor].isNew;
    std::size_t position = place.isAfter ? 0 : graph.record->nodes.size();
    if (place.anchor)
        position = positionOf(place.anchor) + (place.isAfter && !isAnchorNew ? 1 : 0);

    auto draft = std::make_shared<Node>(record);
    const NodeId node = m_tables.addNode(*draft, place.graph, position, true);
    m_drafts.emplace(node, std::move(draft));
    std::vector<NodeId> &neighbours = graph.newNodes[position];
    auto at = place.isAfter ? neighbours.begin() : neighbours.end();
    if (isAnchorNew)
        at = std::ranges::find_last(neighbours, place.anchor).begin() + (place.isAfter ? 1 : 0);
    neighbours.insert(at, node);

    for (const GraphId inner : m_tables.withInputs(node).subgraphs)
        m_tables.load(inner);
    for (const std::string &name : record.proto().output())
        m_valueNames.reserve(name);
    noteOperator(node);
    return node;
}

void GraphEditor::relink(NodeSlot input, ValueId value)
{
    const ValueId old = this->input(input.node, input.slot);
    if (old)
        m_released.push_back(old);
    // Most changes leave the constancy as it is, and forgetting it would cost time downstream.
    const NodeEntry &entry = m_tables[input.node];
    const bool mayDiffer = entry.constancy && (factsOf(entry.record->key()).has(Trait::Random) ||
                                               constancy(old) != constancy(value));
    m_tables.link(input, value);
    if (const NodeId stale = mayDiffer ? input.node : ownerOf(entry.graph))
        m_tables.forgetConstancy(stale);
}

void GraphEditor::redirect(NodeSlot input, ValueId value)
{
    Node &draft = draftOf(input.node);
    renameShardedValue(draft, draft.input(input.slot), name(value));
    while (draft.inputCount() <= input.slot)
        draft.mutableProto().add_input();
    draft.mutableProto().set_input(static_cast<int>(input.slot), name(value));
    relink(input, value);
    m_newReads.push_back(input);
}

void GraphEditor::setInput(NodeId node, std::size_t slot, ValueId value)
{
    redirect({node, static_cast<std::uint32_t>(slot)}, value);
    m_modified.insert(node);
}

ValueId GraphEditor::addOutput(NodeId node, const std::string &stem)
{
    update(node, [&](Node &draft) { draft.mutableProto().add_output(freshValueName(stem)); });
    return m_tables[node].outputs.back();
}

void GraphEditor::update(NodeId node, const std::function<void(Node &)> &change)
{
    noteOperator(node);
    Node &draft = draftOf(node);
    change(draft);
    m_modified.insert(node);

    NodeEntry &entry = m_tables[node];
    for (std::uint32_t slot = 0; slot < std::max(entry.inputs.size(), draft.inputCount()); ++slot) {
        if (name(input(node, slot)) != draft.input(slot))
            relink({node, slot}, m_tables.resolve(entry.graph, draft.input(slot), entry.position));
    }
    entry.inputs.resize(draft.inputCount());
    relinkOutputs(node);
    relinkSubgraphs(node);
    noteOperator(node);
    if (const auto old = std::exchange(entry.constancy, std::nullopt);
        old && old != constancyOfNode(node))
        m_tables.forgetConstancy(node);
    if (draft.is("Constant") && output(node))
        fitDeclarations(output(node));
}

void GraphEditor::relinkOutputs(NodeId node)
{
    NodeEntry &entry = m_tables[node];
    const auto &names = entry.record->proto().output();
    const auto nameAt = [&](std::size_t slot) {
        return std::cmp_less(slot, names.size()) ? std::string_view(names[static_cast<int>(slot)])
                                                 : "";
    };
    for (std::size_t slot = 0; slot < entry.outputs.size(); ++slot) {
        if (entry.outputs[slot] && name(entry.outputs[slot]) != nameAt(slot))
            undefine(std::exchange(entry.outputs[slot], {}));
    }
    entry.outputs.resize(static_cast<std::size_t>(names.size()));
    for (std::size_t slot = 0; slot < entry.outputs.size(); ++slot) {
        if (entry.outputs[slot] || nameAt(slot).empty())
            continue;
        m_valueNames.reserve(nameAt(slot));
        const ValueId value = m_tables.define(entry.graph, m_tables.intern(nameAt(slot)),
                                              ValueKind::NodeOutput, slot, node);
        entry.outputs[slot] = value;
        for (const NodeSlot use : m_tables[value].uses)
            m_tables.forgetConstancy(use.node);
    }
}

void GraphEditor::relinkSubgraphs(NodeId node)
{
    NodeEntry &entry = m_tables[node];
    const auto old = entry.subgraphs;
    entry.subgraphs.clear();
    entry.record->forEachSubgraph([&](const Ref<Graph> &record) {
        const auto kept =
            std::ranges::find(old, record, [&](GraphId inner) { return m_tables[inner].record; });
        if (kept != old.end())
            return entry.subgraphs.push_back(*kept);
        entry.subgraphs.push_back(
            m_tables.addGraph(record, pathOf(entry.graph).child({}), node, true));
        m_tables.load(entry.subgraphs.back());
    });
    for (const GraphId inner : old) {
        if (!std::ranges::contains(entry.subgraphs, inner))
            eraseGraph(inner);
    }
}

void GraphEditor::undefine(ValueId value)
{
    ValueEntry &entry = m_tables[value];
    entry.kind = ValueKind::Undefined;
    entry.producer = {};
    for (const NodeSlot use : entry.uses)
        m_tables.forgetConstancy(use.node);
    m_undefined.push_back(value);
}

void GraphEditor::eraseGraph(GraphId graph)
{
    for (const NodeId node : nodes(graph))
        erase(node);
    for (const Role role : {Role::Output, Role::ValueInfo}) {
        for (const ValueId value : declaredValues(graph, role)) {
            if (!value || graphOf(value) == graph)
                continue;
            auto &declarations = m_tables[value].declarations;
            declarations.erase(
                std::ranges::remove(declarations, graph, &Declaration::graph).begin(),
                declarations.end());
        }
    }
    m_tables[graph].isErased = true;
}

void GraphEditor::erase(NodeId node)
{
    NodeEntry &entry = m_tables.withInputs(node);
    if (entry.isErased)
        return;
    noteOperator(node);
    entry.constancy.reset();
    for (std::uint32_t slot = 0; slot < entry.inputs.size(); ++slot)
        relink({node, slot}, {});
    for (const ValueId value : entry.outputs) {
        if (value)
            undefine(value);
    }
    for (const GraphId inner : entry.subgraphs)
        eraseGraph(inner);
    entry.isErased = true;
    m_erased.push_back(node);
}

TopologicalOrder GraphEditor::sortTopologically(GraphId graph)
{
    TopologicalOrder order = topologicalOrder(*this, graph);
    if (!order.hasCycle() && !order.isFileOrder)
        m_graphsToSort.insert(graph);
    return order;
}

onnx::ModelProto &GraphEditor::header()
{
    m_isHeaderTouched = true;
    m_tables.forgetAllConstancy(); // the IR version decides whether a default can be overridden
    return m_model->mutableProto();
}

onnx::FunctionProto &GraphEditor::functionHeader(std::size_t function)
{
    bodyOf(function); // which keeps the old record alive for the names that point into it
    const auto copy = std::make_shared<Function>(*m_model->functions[function]);
    m_model->functions[function] = copy;
    m_functions.clear();
    return copy->mutableProto();
}

void GraphEditor::importDomain(GraphId graph, std::string_view domain,
                               std::optional<std::int64_t> version)
{
    // Where nothing says which version is meant, these are the ones that runtimes have long had.
    const std::int64_t usual = domain.empty() ? 17 : (domain == mlDomain ? 3 : 1);
    const std::int64_t chosen = opset(graph, domain).value_or(version.value_or(usual));
    const auto addTo = [&](auto &proto) {
        onnx::OperatorSetIdProto &entry = *proto.add_opset_import();
        entry.set_domain(domain);
        entry.set_version(chosen);
    };
    const auto isTheDomain = [&](const onnx::OperatorSetIdProto &entry) {
        return OpKey(entry.domain(), {}).domain == domain;
    };
    if (!opset(mainGraph(), domain))
        addTo(header());
    if (const auto function = pathOf(graph).function;
        function &&
        std::ranges::none_of(model().functions[*function]->proto().opset_import(), isTheDomain))
        addTo(functionHeader(*function));
}

void GraphEditor::setImportedVersion(std::string_view domain, std::int64_t version)
{
    const auto setIn = [&](auto &message) {
        for (onnx::OperatorSetIdProto &import : *message.mutable_opset_import()) {
            if (OpKey(import.domain(), {}) == OpKey(domain, {}))
                import.set_version(version);
        }
    };
    setIn(header());
    for (std::size_t function = 0; function < model().functions.size(); ++function)
        setIn(functionHeader(function));
}

void GraphEditor::addFunctions(std::span<const Ref<Function>> functions)
{
    if (functions.empty())
        return;
    m_model->functions.append_range(functions);
    m_functions.clear();
    m_tables.forgetAllConstancy();
}

void GraphEditor::eraseFunction(std::size_t function)
{
    eraseGraph(bodyOf(function));
}

} // namespace smith
