#include "core/edit/target.h"

#include "core/base/text.h"
#include "core/query/find_tensor.h"
#include "core/query/query.h"
#include "core/tensor/attributes.h"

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

Result<std::size_t> findByIdentity(const Graph &graph, const proto::NodeIdentity &identity)
{
    const auto matches = [&](const Node &node) {
        return node.name() == identity.name() && node.op() == identity.op() &&
               node.firstOutput() == identity.first_output();
    };
    if (identity.position() < graph.nodes.size() && matches(*graph.nodes[identity.position()]))
        return identity.position();
    const auto found = graph.nodes.positionsWith(keyOf(identity.first_output()), matches);
    if (found.size() == 1)
        return found.front();
    return fail(ErrorCode::NoMatch, "the model has {} {} node {}with the output {}",
                found.empty() ? "no" : "more than one", printable(identity.op()),
                identity.name().empty() ? "" : printable(identity.name()) + " ",
                inQuotes(identity.first_output()));
}

Result<NodePath> resolveAddress(const Model &model, const proto::NodeAddress &address)
{
    TRY_ASSIGN(const GraphPath path, resolveGraph(model, address));
    TRY_ASSIGN(const std::size_t position,
               findByIdentity(graphAt(model, path), address.identity()));
    return NodePath{path, position};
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

Result<GraphPath> resolveGraph(const Model &model, const proto::NodeAddress &address)
{
    GraphPath path;
    if (address.has_function()) {
        const auto &wanted = address.function();
        const auto found =
            std::ranges::find_if(model.functions, [&](const Ref<Function> &function) {
                const onnx::FunctionProto &proto = function->proto();
                return proto.domain() == wanted.domain() && proto.name() == wanted.name() &&
                       proto.overload() == wanted.overload();
            });
        if (found == model.functions.end())
            return fail(ErrorCode::NoMatch, "the model has no function {}",
                        inQuotes(wanted.name()));
        path.function = found - model.functions.begin();
    }
    for (const auto &subgraph : address.subgraph()) {
        TRY_ASSIGN(const std::size_t position,
                   findByIdentity(graphAt(model, path), subgraph.owner()));
        const Node &owner = nodeAt(model, {path, position});
        const auto attribute = findAttribute(owner, subgraph.attribute());
        if (!attribute || subgraph.index() >= owner.attributes[*attribute]->subgraphCount()) {
            return fail(ErrorCode::NoMatch, "{} has no subgraph {}",
                        nodeLabel(model, {path, position}), inQuotes(subgraph.attribute()));
        }
        path.steps.push_back({position, *attribute, subgraph.index()});
    }
    return path;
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

proto::Target targetOf(const Model &model, std::span<const NodePath> nodes)
{
    proto::Target target;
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

Result<TensorPlace> resolveTensor(const Model &model, const proto::TensorAddress &address)
{
    if (!address.has_scope())
        return findTensor(model, address.name());
    if (!address.has_attribute()) {
        TRY_ASSIGN(const GraphPath graph, resolveGraph(model, address.scope()));
        if (const auto place = constantPlace(model, {graph, 0}, address.name()))
            return *place;
        return fail(ErrorCode::NoMatch, "the model has no tensor {}", inQuotes(address.name()));
    }
    TRY_ASSIGN(const NodePath path, resolveAddress(model, address.scope()));
    for (const TensorPlace &place : tensorsIn(path, nodeAt(model, path))) {
        if (place.attribute == address.attribute() && place.item == address.item())
            return place;
    }
    return fail(ErrorCode::NoMatch, "{} has no tensor in {}", nodeLabel(model, path),
                inQuotes(address.attribute()));
}

void pinPositions(const Model &model, google::protobuf::Message &edit)
{
    if (auto *target = google::protobuf::DynamicCastMessage<proto::Target>(&edit)) {
        const auto terms = parseQuery(target->query()).value_or(std::vector<QueryTerm>());
        if (const auto nodes = resolveTarget(model, *target);
            nodes && std::ranges::contains(terms, QueryTerm::Kind::At, &QueryTerm::kind))
            *target = targetOf(model, *nodes);
        return;
    }
    std::vector<const google::protobuf::FieldDescriptor *> fields;
    edit.GetReflection()->ListFields(edit, &fields);
    for (const auto *field : fields) {
        if (field->message_type() != nullptr && !field->is_repeated())
            pinPositions(model, *edit.GetReflection()->MutableMessage(&edit, field));
    }
}

Result<NodePath> resolveOneNode(const Model &model, const proto::Target &target)
{
    TRY_ASSIGN(const std::vector<NodePath> paths, resolveTarget(model, target));
    if (paths.size() != 1)
        return fail(ErrorCode::NoMatch, "this takes one node, not {}", grouped(paths.size()));
    return paths.front();
}

Result<std::vector<NodePath>> resolveTarget(const Model &model, const proto::Target &target)
{
    if (target.has_query())
        return selectNodes(model, target.query());
    std::vector<NodePath> paths;
    for (const proto::NodeAddress &address : target.node()) {
        TRY_ASSIGN(paths.emplace_back(), resolveAddress(model, address));
    }
    if (!std::ranges::is_sorted(paths, {}, fileOrder))
        std::ranges::sort(paths, {}, fileOrder);
    paths.erase(std::ranges::unique(paths).begin(), paths.end());
    return paths;
}

} // namespace smith
