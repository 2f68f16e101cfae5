// Puts the nodes of every graph in topological order.
#include "core/transform/framework/edit_context.h"

namespace smith {

Result<Report> sortNodes(GraphEditor &editor, EditContext & /*context*/,
                         const PassFlags & /*flags*/)
{
    bool wasInOrder = true;
    for (const GraphId graph : editor.graphs()) {
        const TopologicalOrder order = editor.sortTopologically(graph);
        if (order.hasCycle())
            return fail(ErrorCode::Refused,
                        "nodes that form a cycle have no order; see the problems");
        wasInOrder = wasInOrder && order.isFileOrder;
    }
    return Report{wasInOrder ? remark("The nodes are in order") : action("Sorted the nodes")};
}

} // namespace smith
