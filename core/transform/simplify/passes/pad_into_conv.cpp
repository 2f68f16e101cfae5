// Conv pads with zeros by itself. A pool does not: its padding takes no part.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

bool foldPad(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const NodeId pad = graph.producer(graph.input(node, 0));
    if (!rewriter.is(node, "Conv") || !rewriter.is(pad, "Pad") || graph.input(pad, 3))
        return false;
    const std::string automatic =
        attributeAs<std::string>(graph.node(node), "auto_pad").value_or("NOTSET");
    const bool padsZeros =
        attributeAs<std::string>(graph.node(pad), "mode").value_or("constant") == "constant" &&
        (graph.input(pad, 2) ? rewriter.uniformNumber(graph.input(pad, 2)) == 0
                             : attributeAs<float>(graph.node(pad), "value").value_or(0) == 0);
    const Numbers added = rewriter.list(pad, "pads", 1).value_or(Numbers());
    const std::size_t rank = added.size() / 2;
    if (!padsZeros || rank < 3 || automatic.starts_with("SAME") || std::ranges::min(added) < 0 ||
        std::max({added[0], added[1], added[rank], added[rank + 1]}) > 0)
        return false;
    const std::size_t spatial = rank - 2;
    Numbers pads = attributeAs<Numbers>(graph.node(node), "pads").value_or(Numbers(2 * spatial));
    if (pads.size() != 2 * spatial || (automatic == "VALID" && std::ranges::max(pads) > 0))
        return false;
    for (std::size_t axis = 0; axis < spatial; ++axis) {
        pads[axis] += added[2 + axis];
        pads[spatial + axis] += added[rank + 2 + axis];
    }
    rewriter.setAttribute(node, "auto_pad", std::nullopt);
    rewriter.setAttribute(node, "pads", pads);
    rewriter.setInput(node, 0, graph.input(pad, 0));
    return true;
}

} // namespace smith
