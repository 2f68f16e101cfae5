// Numbers the nodes that have the name of an earlier one, which ONNX Runtime rejects.
#include "core/base/text.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

Result<Report> nameNodes(GraphEditor &editor, EditContext & /*context*/,
                         const PassFlags & /*flags*/)
{
    std::vector<NodeId> namesakes;
    for (const GraphId graph : editor.graphs()) {
        NameSet seen(editor.graph(graph).nodes.size());
        for (const NodeId node : editor.nodes(graph)) {
            if (const std::string &name = editor.node(node).name();
                !name.empty() && !seen.insert(name).second)
                namesakes.push_back(node);
        }
    }
    for (const NodeId node : namesakes) {
        const std::string name =
            editor.freshNodeName(editor.graphOf(node), editor.node(node).name());
        editor.update(node, [&](Node &draft) { draft.mutableProto().set_name(name); });
    }
    if (namesakes.empty())
        return Report{remark("No two nodes share a name")};
    return Report{
        action(formatted("Made the names of {} unique", counted(namesakes.size(), "node")))};
}

} // namespace smith
