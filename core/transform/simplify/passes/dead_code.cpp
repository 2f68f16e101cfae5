// Unlike `prune`, this keeps unknown operators and inputs with defaults.
#include "core/model/graph/dead_code.h"

#include "core/transform/simplify/simplify_passes.h"

namespace smith {

Result<std::size_t> removeDeadCode(Rewriter &rewriter)
{
    GraphEditor &editor = rewriter.editor();
    const auto isUsed = [&](ValueId value) { return editor.isUsed(value); };
    const std::vector<NodeId> nodes = editor.allNodes();
    for (const NodeId node : nodes) {
        for (const ValueId output : editor.outputs(node)) {
            if (!isUsed(output))
                rewriter.release(output);
        }
    }
    auto count = static_cast<std::size_t>(
        std::ranges::count_if(nodes, [&](NodeId node) { return editor.isErased(node); }));
    if (rewriter.scope().selection)
        return count;
    for (const GraphId graph : editor.graphs()) {
        for (const ValueId weight : editor.weights(graph)) {
            if (!isUsed(weight) && !editor.isFeedable(weight) && !rewriter.isSpokenFor(weight)) {
                editor.eraseWeight(weight);
                ++count;
            }
        }
    }
    return count + eraseUncalledFunctions(editor);
}

} // namespace smith
