#include "core/diagram/diagram.h"

namespace smith {

Result<Ref<Diagram>> diagramOfNodes(const Ref<Model> &model, std::span<const NodePath> nodes)
{
    if (nodes.empty())
        return fail(ErrorCode::NoMatch, "no node is selected");
    const GraphPath &graph = nodes.front().graph;
    std::unordered_set<RecordId> ids;
    for (const NodePath &path : nodes) {
        // Those in the subgraphs of a selected node are shown as that node.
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
    return std::make_shared<const Diagram>(buildDiagram(model, graph, &ids));
}

} // namespace smith
