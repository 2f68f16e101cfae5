// A call becomes the nodes of its function, where the model then has no more nodes than before.
#include "core/model/graph/dead_code.h"
#include "core/model/graph/substitute.h"
#include "core/model/operators/operator_facts.h"
#include "core/transform/simplify/inline_graph.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

bool canInline(const Rewriter &rewriter, NodeId call, std::size_t function)
{
    const GraphIndex &graph = rewriter.graph();
    const onnx::FunctionProto &callee = graph.model().functions[function]->proto();
    // The header stays as it is, and a standard operator goes before a function of its name.
    const auto isImported = [&](const onnx::OperatorSetIdProto &import) {
        const std::string_view domain = OpKey(import.domain(), {}).domain;
        return graph.opset(graph.mainGraph(), domain) == import.version();
    };
    const GraphId body = graph.bodyOf(function);
    return rewriter.mayChange(call) && !graph.pathOf(graph.graphOf(call)).function &&
           !graph.node(call).hasSubgraphs() && !factsOf(graph.node(call).key()).isKnown() &&
           std::ranges::all_of(callee.opset_import(), isImported) &&
           std::cmp_less_equal(graph.outputs(call).size(), callee.output_size()) &&
           isMovable(rewriter, body);
}

} // namespace

Result<std::size_t> inlineFunctions(Rewriter &rewriter)
{
    GraphEditor &editor = rewriter.editor();
    if (editor.model().functions.empty())
        return 0;
    std::map<std::size_t, std::vector<NodeId>> calls;
    for (const NodeId node : editor.allNodes()) {
        if (const auto function = editor.calledFunction(node))
            calls[*function].push_back(node);
    }

    std::size_t count = 0;
    for (const auto &[function, callers] : calls) {
        const GraphId body = editor.bodyOf(function);
        std::size_t size = 0;
        for (const NodeId node : editor.nodes(body))
            size += editor.node(node).is("Constant") ? 0 : 1 + editor.nodesWithin(node).size();
        if (size * callers.size() > size + callers.size() ||
            !std::ranges::all_of(callers,
                                 [&](NodeId call) { return canInline(rewriter, call, function); }))
            continue;
        for (const NodeId call : callers) {
            if (editor.isErased(call))
                continue;
            TRY(substitute(editor, {*editor.model().functions[function], call, editor.inputs(call),
                                    editor.outputs(call), editor.node(call).attributes}));
            ++count;
        }
    }
    if (count > 0)
        eraseUncalledFunctions(editor);
    return count;
}

} // namespace smith
