// A Concat takes the inputs of one before it, needs no empty input, and undoes a Split.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

Numbers axisOf(const Rewriter &rewriter, NodeId node)
{
    const Numbers axis{rewriter.integer(node, "axis", 0)};
    return rewriter.fromFront(axis, rewriter.graph().output(node)).value_or(axis);
}

bool isEmptyAlongAxis(const Rewriter &rewriter, NodeId concat, ValueId input)
{
    const KnownSizes sizes = rewriter.sizes(input).value_or(KnownSizes());
    const auto axis = normalAxis(rewriter.integer(concat, "axis", 0), sizes.size());
    return axis && sizes[*axis].number == 0;
}

} // namespace

bool joinConcats(Rewriter &rewriter, NodeId node)
{
    if (!rewriter.is(node, "Concat"))
        return false;
    const GraphIndex &graph = rewriter.graph();
    const ValueIds inputs = graph.inputs(node);
    if (const NodeId split = graph.producer(graph.input(node, 0));
        rewriter.is(split, "Split") && graph.outputs(split) == inputs &&
        axisOf(rewriter, split) == axisOf(rewriter, node))
        return rewriter.replace(graph.output(node), graph.input(split, 0));

    // A chain that grows by one input at a time would otherwise take quadratic time.
    constexpr std::size_t mostInputs = 256;
    ValueIds joined;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        const NodeId inner = rewriter.ownProducer(node, slot);
        if (rewriter.is(inner, "Concat") && axisOf(rewriter, inner) == axisOf(rewriter, node) &&
            graph.node(inner).inputCount() + inputs.size() <= mostInputs)
            std::ranges::copy(graph.inputs(inner), std::back_inserter(joined));
        else if (!isEmptyAlongAxis(rewriter, node, inputs[slot]))
            joined.push_back(inputs[slot]);
    }
    if (joined == inputs || joined.empty())
        return false;
    rewriter.become(node, "Concat", joined, graph.node(node).attributes);
    return true;
}

} // namespace smith
