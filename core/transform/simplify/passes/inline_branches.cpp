// An If whose condition never varies becomes the branch that it takes.
#include "core/transform/simplify/inline_graph.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

std::optional<bool> conditionOf(const Rewriter &rewriter, ValueId condition)
{
    if (const auto numbers = rewriter.reals(condition); numbers && numbers->size() == 1)
        return numbers->front() != 0;
    double number = 0;
    const auto data = rewriter.provenData(condition);
    if (!data || data->count() != 1 || !data->readNumbers(0, {&number, 1}))
        return std::nullopt;
    return number != 0;
}

GraphId takenBranch(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto condition =
        rewriter.is(node, "If") ? conditionOf(rewriter, graph.input(node, 0)) : std::nullopt;
    if (!condition)
        return {};
    const auto position = findAttribute(
        graph.node(node), *condition ? "then_branch" : "else_branch", onnx::AttributeProto::GRAPH);
    if (!position)
        return {};
    const GraphId branch = graph.graphAt(
        graph.pathOf(graph.graphOf(node)).child({graph.positionOf(node), *position, 0}));
    const bool fits = graph.graph(branch).inputs.empty() &&
                      graph.graph(branch).outputs.size() == graph.outputs(node).size();
    return fits && isMovable(rewriter, branch) ? branch : GraphId();
}

} // namespace

Result<std::size_t> inlineBranches(Rewriter &rewriter)
{
    const GraphIndex &graph = rewriter.graph();
    const GraphIndex source(*rewriter.editor().snapshot());
    std::size_t count = 0;
    // An outer If comes first, and takes those within it along for the next round.
    for (const NodeId node : graph.allNodes()) {
        const GraphId branch = takenBranch(rewriter, node);
        if (!branch)
            continue;
        ValueMap captures;
        for (const ValueId value : source.captures(source.nodeAt(graph.pathOf(node))))
            captures[value] = graph.find(graph.graphOf(node), source.name(value));
        TRY(inlineGraph(rewriter, node, source, source.graphAt(graph.pathOf(branch)),
                        std::move(captures)));
        ++count;
    }
    return count;
}

} // namespace smith
