#include "core/edit/target.h"

#include "core/base/text.h"
#include "core/query/query.h"
#include "core/values/attributes.h"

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

proto::Target targetOf(const Model &model, std::span<const NodePath> nodes)
{
    proto::Target target;
    for (const NodePath &path : nodes) {
        proto::NodeAddress &address = *target.add_node();
        if (path.graph.function) {
            const onnx::FunctionProto &function = model.functions[*path.graph.function]->proto();
            address.mutable_function()->set_domain(function.domain());
            address.mutable_function()->set_name(function.name());
            address.mutable_function()->set_overload(function.overload());
        }
        GraphPath outer{path.graph.function, {}};
        for (const SubgraphStep &step : path.graph.steps) {
            const Node &owner = nodeAt(model, {outer, step.node});
            auto &subgraph = *address.add_subgraph();
            *subgraph.mutable_owner() = identityOf(owner, step.node);
            subgraph.set_attribute(owner.attributes[step.attribute]->name());
            subgraph.set_index(step.graph);
            outer.steps.push_back(step);
        }
        *address.mutable_identity() = identityOf(nodeAt(model, path), path.position);
    }
    return target;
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
