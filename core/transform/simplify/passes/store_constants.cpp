// A weight is no node, and runtimes and viewers treat it better than a Constant.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

Result<std::size_t> storeConstants(Rewriter &rewriter)
{
    GraphEditor &editor = rewriter.editor();
    std::size_t count = 0;
    for (const NodeId node : editor.allNodes()) {
        if (!rewriter.mayChange(node) || !editor.node(node).is("Constant") ||
            !editor.canHaveInitializers(editor.graphOf(node)))
            continue;
        const ValueId output = editor.output(node);
        if (const Ref<Tensor> tensor = rewriter.stored(output);
            tensor && editor.isUsed(output) && !editor.isDeclaredAs(output, Role::Output)) {
            rewriter.store(node, std::array{tensor});
            ++count;
        }
    }
    return count;
}

} // namespace smith
