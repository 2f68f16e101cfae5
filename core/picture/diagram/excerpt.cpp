#include "core/model/graph/graph_index.h"
#include "core/model/tensor/constants.h"
#include "core/picture/diagram/diagram.h"

namespace smith {

Result<Ref<Diagram>> diagramOfNodes(const Ref<Model> &model, std::span<const NodePath> nodes,
                                    std::span<const NamedGroup> groups)
{
    if (nodes.empty())
        return fail(ErrorCode::NoMatch, "no node is selected");
    const GraphPath &graph = nodes.front().graph;
    std::unordered_set<RecordId> ids;
    for (const NodePath &path : nodes) {
        // Nodes in the subgraphs of a selected node are shown as that node.
        NodePath outer = path;
        while (outer.graph != graph && !outer.graph.steps.empty())
            outer = outer.graph.owner();
        if (outer.graph != graph || (outer != path && !ids.contains(nodeAt(*model, outer).id))) {
            return fail(ErrorCode::Refused,
                        "a picture shows one graph, but {} and {} are in different ones; narrow "
                        "the selection",
                        nodeLabel(*model, nodes.front()), nodeLabel(*model, path));
        }
        ids.insert(nodeAt(*model, outer).id);
    }
    // A quantised weight is written on its reader's card, which takes the nodes in between.
    const GraphIndex index(*model);
    const GraphId id = index.graphAt(graph);
    for (const NodeId node : index.nodes(id) | std::views::reverse) {
        const ValueId output = index.output(node);
        if (output && isQuantizing(index.node(node)) &&
            index.constancy(output) != Constancy::Varying &&
            std::ranges::any_of(index.uses(output), [&](NodeSlot use) {
                return ids.contains(index.node(use.node).id);
            }))
            ids.insert(index.node(node).id);
    }
    return std::make_shared<const Diagram>(buildDiagram(model, index, id, &ids, groups));
}

} // namespace smith
