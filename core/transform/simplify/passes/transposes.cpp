// Two Transposes are one, and Gemm transposes by itself.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

bool foldIntoGemm(Rewriter &rewriter, NodeId gemm)
{
    for (const auto &[slot, flag] : {std::pair{0UZ, "transA"}, {1UZ, "transB"}}) {
        const NodeId transpose = rewriter.ownProducer(gemm, slot);
        if (!rewriter.is(transpose, "Transpose") ||
            rewriter.permutation(transpose) != Numbers{1, 0})
            continue;
        rewriter.setAttribute(gemm, flag,
                              std::int64_t{rewriter.integer(gemm, flag, 0) == 0 ? 1 : 0});
        rewriter.setInput(gemm, slot, rewriter.graph().input(transpose, 0));
        return true;
    }
    return false;
}

} // namespace

bool joinTransposes(Rewriter &rewriter, NodeId node)
{
    if (rewriter.is(node, "Gemm"))
        return foldIntoGemm(rewriter, node);
    const GraphIndex &graph = rewriter.graph();
    const NodeId first = graph.producer(graph.input(node, 0));
    if (!rewriter.is(node, "Transpose") || !rewriter.is(first, "Transpose"))
        return false;
    const auto earlier = rewriter.permutation(first);
    auto order = rewriter.permutation(node);
    if (!earlier || !order || earlier->size() != order->size())
        return false;
    for (std::int64_t &axis : *order)
        axis = (*earlier)[static_cast<std::size_t>(axis)];
    rewriter.become(node, "Transpose", {graph.input(first, 0)}, {makeAttribute("perm", *order)});
    return true;
}

} // namespace smith
