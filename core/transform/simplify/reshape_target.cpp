#include "core/transform/simplify/reshape_target.h"

namespace smith {

std::optional<Numbers> reshapeTarget(const std::optional<KnownSizes> &from, const KnownSizes &to,
                                     MayCopy besideRest)
{
    Numbers target;
    bool mayCopyZero = false;
    for (const KnownSize &size : to) {
        const std::size_t axis = target.size();
        const bool isCopied = !size.number && from && axis < from->size() && (*from)[axis] == size;
        if (size.number == 0)
            return std::nullopt;
        mayCopyZero =
            mayCopyZero ||
            (isCopied && (besideRest != MayCopy::Batch || axis > 0 || !size.followsInputs));
        target.push_back(size.number.value_or(isCopied ? 0 : -1));
    }
    // Nothing divided by nothing leaves the -1 open, as where a detector has found no boxes.
    const auto rests = std::ranges::count(target, -1);
    if (rests > 1 || (rests == 1 && mayCopyZero && besideRest != MayCopy::Anything))
        return std::nullopt;
    return target;
}

bool onlyReshapes(const Rewriter &rewriter, NodeId node)
{
    if (!rewriter.isPlain(node))
        return false;
    const GraphIndex &graph = rewriter.graph();
    const OpKey op = graph.node(node).key();
    if (op == "Reshape" || op == "Flatten" || op == "Squeeze" || op == "Unsqueeze")
        return true;
    const auto sizes = op == "Transpose" ? rewriter.sizes(graph.input(node, 0)) : std::nullopt;
    auto order = sizes ? rewriter.permutation(node) : std::nullopt;
    if (!sizes || !order || order->size() != sizes->size())
        return false;
    std::erase_if(*order, [&](std::int64_t axis) {
        return (*sizes)[static_cast<std::size_t>(axis)].number == 1;
    });
    return std::ranges::is_sorted(*order);
}

} // namespace smith
