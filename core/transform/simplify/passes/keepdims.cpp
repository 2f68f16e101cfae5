// A reduction keeps or drops its axes by itself.
#include "core/model/operators/operator_facts.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

bool keepDims(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const bool addsAxes = rewriter.is(node, "Unsqueeze");
    const NodeId reduction =
        addsAxes || rewriter.is(node, "Squeeze") ? rewriter.ownProducer(node) : NodeId();
    if (!reduction || !factsOf(graph.node(reduction).key()).has(Trait::Reduces) ||
        (rewriter.integer(reduction, "keepdims", 1) == 0) != addsAxes)
        return false;
    // Both lists count in the rank of the reduction's input.
    const auto sorted = [&](const std::optional<Numbers> &given) {
        Numbers axes = rewriter.fromFront(given, graph.input(reduction, 0))
                           .value_or(given.value_or(Numbers()));
        std::ranges::sort(axes);
        return axes;
    };
    const Numbers axes = sorted(factsOf(graph.node(reduction).key()).has(Trait::Picks)
                                    ? Numbers{rewriter.integer(reduction, "axis", 0)}
                                    : rewriter.list(reduction, "axes", 1));
    if (axes.empty() || axes != sorted(rewriter.list(node, "axes", 1)))
        return false;
    rewriter.setAttribute(reduction, "keepdims", std::int64_t{addsAxes ? 1 : 0});
    rewriter.absorb(reduction, node);
    return true;
}

} // namespace smith
