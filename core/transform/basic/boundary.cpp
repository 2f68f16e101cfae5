#include "core/transform/basic/boundary.h"

namespace smith {

Result<proto::Extract> boundaryOf(const GraphIndex &index, std::span<const NodeId> nodes)
{
    const GraphId graph = index.mainGraph();
    const absl::flat_hash_set<NodeId> kept(nodes.begin(), nodes.end());
    const auto isReadOutside = [&](ValueId value) {
        return index.isDeclaredAs(value, Role::Output) ||
               std::ranges::any_of(index.uses(value), [&](NodeSlot use) {
                   return !kept.contains(index.ancestorIn(graph, use.node));
               });
    };
    proto::Extract boundary;
    absl::flat_hash_set<ValueId> entering;
    for (const NodeId node : nodes) {
        if (index.graphOf(node) != graph)
            continue;
        for (const ValueId read : index.reads(node)) {
            if (!kept.contains(index.producer(read)) &&
                index.constancy(read) == Constancy::Varying && entering.insert(read).second)
                boundary.add_input()->set_name(index.name(read));
        }
        for (const ValueId output : index.outputs(node)) {
            if (index.constancy(output) == Constancy::Varying &&
                (isReadOutside(output) || (index.slotOf(output) == 0 && !index.isUsed(output))))
                boundary.add_output(index.name(output));
        }
    }
    if (boundary.output().empty())
        return fail(ErrorCode::Refused,
                    "choose nodes of the main graph that compute something from its inputs");
    return boundary;
}

Result<proto::Extract> boundaryOf(const Selected &selected)
{
    const GraphIndex index(*selected.model);
    if (!selected.nodes.empty()) {
        std::vector<NodeId> nodes;
        for (const NodePath &path : selected.nodes)
            nodes.push_back(index.nodeAt(path));
        return boundaryOf(index, nodes);
    }
    const auto graph = locateGraph(*selected.model, selected.value.graph);
    const ValueId value =
        graph ? index.find(index.graphAt(*graph), selected.value.value) : ValueId();
    if (!value || index.graphOf(value) != index.mainGraph())
        return fail(ErrorCode::Refused, "this takes a value or nodes of the main graph");
    proto::Extract both;
    both.add_input()->set_name(selected.value.value);
    both.add_output(selected.value.value);
    return both;
}

} // namespace smith
