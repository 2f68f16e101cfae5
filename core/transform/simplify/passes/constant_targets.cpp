// A dynamic model computes the targets of Reshape, Expand and Slice from shapes. Each of them has a
// way to say "as it is", so a constant can often do the same at any size.
#include "core/transform/simplify/reshape_target.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

bool fixReshape(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto sizes = rewriter.sizes(graph.output(node));
    const bool hadRest = std::ranges::contains(
        rewriter.elements(graph.input(node, 1)).value_or(KnownSizes()), KnownSize{-1});
    const auto target = sizes ? reshapeTarget(rewriter.sizes(graph.input(node, 0)), *sizes,
                                              hadRest ? MayCopy::Anything : MayCopy::Batch)
                              : std::nullopt;
    if (target)
        rewriter.become(node, "Reshape",
                        {graph.input(node, 0), rewriter.constantList(node, "shape", *target)});
    return target.has_value();
}

bool fixExpand(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    auto from = rewriter.sizes(graph.input(node, 0));
    const auto to = rewriter.sizes(graph.output(node));
    if (!from || !to || to->size() < from->size())
        return false;
    from->insert(from->begin(), to->size() - from->size(), KnownSize{1});
    Numbers target;
    for (const auto &[before, after] : std::views::zip(*from, *to)) {
        if (before != after && !after.number)
            return false;
        target.push_back(after.number.value_or(1));
    }
    rewriter.setInput(node, 1, rewriter.constantList(node, "shape", target));
    return true;
}

bool fixSliceEnds(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto ends = rewriter.elements(graph.input(node, 2));
    const auto sizes = rewriter.sizes(graph.input(node, 0));
    if (!ends || !sizes || rewriter.elementType(graph.input(node, 2)) != onnx::TensorProto::INT64)
        return false;
    const auto axes = rewriter.fromFront(
        rewriter.list(node, "axes", 3,
                      Numbers(std::from_range, std::views::iota(0Z, std::ssize(*ends)))),
        graph.input(node, 0));
    const auto steps = rewriter.list(node, "steps", 4, Numbers(ends->size(), 1));
    if (!axes || !steps)
        return false;
    Numbers numbers;
    for (const auto &[end, axis, step] : std::views::zip(*ends, *axes, *steps)) {
        if (!end.number && (step < 0 || end != (*sizes)[static_cast<std::size_t>(axis)]))
            return false;
        numbers.push_back(end.number.value_or(INT64_MAX));
    }
    rewriter.setInput(node, 2, rewriter.constantList(node, "ends", numbers));
    return true;
}

} // namespace

bool fixTargets(Rewriter &rewriter, NodeId node)
{
    const auto isComputed = [&](std::size_t slot) {
        const ValueId target = rewriter.graph().input(node, slot);
        return rewriter.graph().producer(target) && !rewriter.stored(target);
    };
    if (rewriter.is(node, "Reshape"))
        return isComputed(1) && fixReshape(rewriter, node);
    if (rewriter.is(node, "Expand"))
        return isComputed(1) && fixExpand(rewriter, node);
    return rewriter.is(node, "Slice") && isComputed(2) && fixSliceEnds(rewriter, node);
}

} // namespace smith
