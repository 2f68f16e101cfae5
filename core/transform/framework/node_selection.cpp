#include "core/transform/framework/node_selection.h"

#include "core/analysis/query/find_tensor.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/tensor/attributes.h"
#include "core/transform/framework/field_roles.h"

namespace smith {
namespace {

proto::NodeIdentity identityOf(const Node &node, std::size_t position)
{
    proto::NodeIdentity identity;
    identity.set_name(node.name());
    identity.set_op(node.op());
    identity.set_first_output(node.firstOutput());
    identity.set_position(position);
    return identity;
}

Result<NodeId> findByIdentity(const GraphIndex &index, GraphId id,
                              const proto::NodeIdentity &identity)
{
    const Graph &graph = index.graph(id);
    const auto matches = [&](const Node &node) {
        return node.name() == identity.name() && node.op() == identity.op() &&
               node.firstOutput() == identity.first_output();
    };
    if (identity.position() < graph.nodes.size() && matches(*graph.nodes[identity.position()]))
        return index.nodeAt(id, identity.position());
    if (const NodeId producer = index.producer(index.find(id, identity.first_output()));
        producer && index.graphOf(producer) == id && matches(index.node(producer)))
        return producer;
    // A node without an output, or one of two with the same, takes a search.
    const auto found = graph.nodes.positionsWith(keyOf(identity.first_output()), matches);
    if (found.size() == 1)
        return index.nodeAt(id, found.front());
    return fail(ErrorCode::NoMatch, "the model has {} {} node {}with the output {}",
                found.empty() ? "no" : "more than one", printable(identity.op()),
                identity.name().empty() ? "" : printable(identity.name()) + " ",
                inQuotes(identity.first_output()));
}

Result<NodeId> resolveAddress(const GraphIndex &index, const proto::NodeAddress &address)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(index, address));
    return findByIdentity(index, graph, address.identity());
}

// A node sorts just before the nodes of its subgraphs.
auto fileOrder(const NodePath &path)
{
    std::vector<std::size_t> key;
    for (const SubgraphStep &step : path.graph.steps)
        key.append_range(std::array{step.node, step.attribute, step.graph});
    key.push_back(path.position);
    return std::pair(path.graph.function, key);
}

} // namespace

Result<GraphId> resolveGraph(const GraphIndex &index, const proto::NodeAddress &address)
{
    GraphId graph = index.mainGraph();
    if (const auto &wanted = address.function(); address.has_function()) {
        const auto function =
            index.findFunction({wanted.domain(), wanted.name()}, wanted.overload());
        if (!function)
            return fail(ErrorCode::NoMatch, "the model has no function {}",
                        inQuotes(wanted.name()));
        graph = index.bodyOf(*function);
    }
    for (const auto &subgraph : address.subgraph()) {
        TRY_ASSIGN(const NodeId owner, findByIdentity(index, graph, subgraph.owner()));
        const Node &record = index.node(owner);
        const auto attribute = findAttribute(record, subgraph.attribute());
        if (!attribute || subgraph.index() >= record.attributes[*attribute]->subgraphCount())
            return fail(ErrorCode::NoMatch, "{} has no subgraph {}", index.label(owner),
                        inQuotes(subgraph.attribute()));
        graph = index.graphAt(
            index.pathOf(graph).child({index.positionOf(owner), *attribute, subgraph.index()}));
    }
    return graph;
}

proto::NodeAddress addressOf(const Model &model, const GraphPath &graph)
{
    proto::NodeAddress address;
    if (graph.function) {
        const onnx::FunctionProto &function = model.functions[*graph.function]->proto();
        address.mutable_function()->set_domain(function.domain());
        address.mutable_function()->set_name(function.name());
        address.mutable_function()->set_overload(function.overload());
    }
    GraphPath outer{graph.function, {}};
    for (const SubgraphStep &step : graph.steps) {
        const Node &owner = nodeAt(model, {outer, step.node});
        auto &subgraph = *address.add_subgraph();
        *subgraph.mutable_owner() = identityOf(owner, step.node);
        subgraph.set_attribute(owner.attributes[step.attribute]->name());
        subgraph.set_index(step.graph);
        outer.steps.push_back(step);
    }
    return address;
}

proto::NodeSelection selectionOf(const Model &model, std::span<const NodePath> nodes)
{
    proto::NodeSelection target;
    for (const NodePath &path : nodes) {
        proto::NodeAddress &address = *target.add_node() = addressOf(model, path.graph);
        *address.mutable_identity() = identityOf(nodeAt(model, path), path.position);
    }
    return target;
}

proto::TensorAddress addressOf(const Model &model, const TensorPlace &place)
{
    proto::TensorAddress address;
    *address.mutable_scope() = addressOf(model, place.definition.graph);
    if (place.attribute.empty()) {
        address.set_name(place.name);
    } else {
        *address.mutable_scope()->mutable_identity() =
            identityOf(nodeAt(model, place.definition.node()), place.definition.position);
        address.set_attribute(place.attribute);
        address.set_item(place.item);
    }
    return address;
}

Result<TensorPlace> resolveTensor(const GraphIndex &index, const proto::TensorAddress &address)
{
    const Model &model = index.model();
    if (!address.has_scope())
        return findTensor(model, address.name());
    if (!address.has_attribute()) {
        TRY_ASSIGN(const GraphId graph, resolveGraph(index, address.scope()));
        if (const auto place = constantPlace(model, {index.pathOf(graph), 0}, address.name()))
            return *place;
        return fail(ErrorCode::NoMatch, "the model has no tensor {}", inQuotes(address.name()));
    }
    TRY_ASSIGN(const NodeId node, resolveAddress(index, address.scope()));
    for (const TensorPlace &place : tensorsIn(index.pathOf(node), index.node(node))) {
        if (place.attribute == address.attribute() && place.item == address.item())
            return place;
    }
    return fail(ErrorCode::NoMatch, "{} has no tensor in {}", index.label(node),
                inQuotes(address.attribute()));
}

void pinPositions(const Model &model, Edit &edit)
{
    forEachField(edit, [&](ProtoMessage &owner, const ProtoField &field) {
        if (field.message_type() != proto::NodeSelection::descriptor())
            return;
        for (ProtoMessage *message : messagesIn(owner, field)) {
            auto &target = static_cast<proto::NodeSelection &>(*message);
            const auto terms = parseQuery(target.query()).value_or(std::vector<QueryTerm>());
            if (!std::ranges::contains(terms, QueryTerm::Kind::At, &QueryTerm::kind))
                continue;
            if (const auto nodes = selectNodes(model, target.query()))
                target = selectionOf(model, *nodes);
        }
    });
}

Result<NodeId> resolveOneNode(const GraphIndex &index, const proto::NodeSelection &target)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, target));
    if (nodes.size() != 1)
        return fail(ErrorCode::NoMatch, "this takes one node, not {}", grouped(nodes.size()));
    return nodes.front();
}

Result<std::vector<NodeId>> resolveNodes(const GraphIndex &index,
                                         const proto::NodeSelection &target)
{
    std::vector<NodeId> nodes;
    if (target.has_query()) {
        TRY_ASSIGN(const std::vector<NodePath> paths, selectNodes(index.model(), target.query()));
        for (const NodePath &path : paths)
            nodes.push_back(index.nodeAt(path));
        return nodes;
    }
    for (const proto::NodeAddress &address : target.node()) {
        TRY_ASSIGN(nodes.emplace_back(), resolveAddress(index, address));
    }
    const auto placeOf = [&](NodeId node) { return fileOrder(index.pathOf(node)); };
    if (!std::ranges::is_sorted(nodes, {}, placeOf))
        std::ranges::sort(nodes, {}, placeOf);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return nodes;
}

} // namespace smith
