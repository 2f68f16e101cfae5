// Of several changes of shape in a row, only the last matters.
#include "core/transform/simplify/reshape_target.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

// The axes at which `more` has a 1 that `fewer` lacks, if that is all the difference.
std::optional<Numbers> addedAxes(const KnownSizes &fewer, const KnownSizes &more)
{
    Numbers axes;
    std::size_t matched = 0;
    for (const auto &[axis, size] : more | std::views::enumerate) {
        if (matched < fewer.size() && fewer[matched] == size)
            ++matched;
        else if (size.number == 1)
            axes.push_back(axis);
        else
            return std::nullopt;
    }
    return matched == fewer.size() ? std::optional(axes) : std::nullopt;
}

bool becomeWithAxes(Rewriter &rewriter, NodeId node, OpKey op, ValueId input, const Numbers &axes)
{
    rewriter.become(node, op, {input});
    rewriter.setList(node, "axes", 1, axes);
    return true;
}

bool reshapeFrom(Rewriter &rewriter, NodeId node, ValueId input)
{
    const auto from = rewriter.sizes(input);
    const auto to = rewriter.sizes(rewriter.graph().output(node));
    if (!to)
        return false;
    if (from && from != to && !rewriter.is(node, "Reshape")) {
        if (const auto axes = addedAxes(*from, *to))
            return becomeWithAxes(rewriter, node, "Unsqueeze", input, *axes);
        if (const auto axes = addedAxes(*to, *from))
            return becomeWithAxes(rewriter, node, "Squeeze", input, *axes);
    }
    const bool hadRest =
        rewriter.is(node, "Reshape") &&
        std::ranges::contains(
            rewriter.integers(rewriter.graph().input(node, 1)).value_or(Numbers()), -1);
    const auto target = reshapeTarget(from, *to, hadRest ? MayCopy::Batch : MayCopy::Nothing);
    if (target)
        rewriter.become(node, "Reshape", {input, rewriter.constantList(node, "shape", *target)});
    return target.has_value();
}

// Whether the Reshape takes no size from its input, so that the input's shape does not matter.
bool copiesNoSize(const Rewriter &rewriter, NodeId reshape)
{
    const GraphIndex &graph = rewriter.graph();
    if (rewriter.integer(reshape, "allowzero", 0) != 0)
        return true;
    const auto target = rewriter.elements(graph.input(reshape, 1));
    if (!target)
        return false;
    const KnownSizes result = rewriter.sizes(graph.output(reshape)).value_or(KnownSizes());
    return std::ranges::all_of(*target, [&](const KnownSize &size) {
        const auto known = std::ranges::find(result, size);
        return size.number ? size.number != 0 : known != result.end() && known->followsInputs;
    });
}

// This needs no shapes, which control flow often hides.
bool joinByAxes(Rewriter &rewriter, NodeId first, NodeId node)
{
    const auto axesOf = [&](NodeId which) {
        auto axes = rewriter.list(which, "axes", 1).value_or(Numbers());
        std::ranges::sort(axes);
        return axes;
    };
    if (!rewriter.is(first, "Unsqueeze") ||
        !(rewriter.is(node, "Unsqueeze") || rewriter.is(node, "Squeeze")))
        return false;
    const GraphIndex &graph = rewriter.graph();
    Numbers axes = axesOf(first);
    const Numbers later = axesOf(node);
    if (axes.empty() || later.empty())
        return false;
    if (rewriter.is(node, "Squeeze"))
        return axes == later && rewriter.replace(graph.output(node), graph.input(first, 0));
    if (axes.front() < 0 || later.front() < 0 || !rewriter.ownProducer(node))
        return false;
    for (const std::int64_t inserted : later) {
        for (std::int64_t &axis : axes)
            axis += axis >= inserted ? 1 : 0;
    }
    axes.append_range(later);
    std::ranges::sort(axes);
    return becomeWithAxes(rewriter, node, "Unsqueeze", graph.input(first, 0), axes);
}

// A weight takes another shape without being read.
bool reshapeWeight(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const Ref<Tensor> weight = rewriter.stored(graph.input(node, 0));
    const auto sizes = weight ? rewriter.sizes(graph.output(node)) : std::nullopt;
    if (!sizes || graph.useCount(graph.input(node, 0), 2) > 1 ||
        graph.isDeclaredAs(graph.output(node), Role::Output))
        return false;
    const Dims dims(std::from_range, *sizes | std::views::transform([](const KnownSize &size) {
                        return size.number.value_or(-1);
                    }));
    const NodeId holder = graph.producer(graph.input(node, 0));
    if (elementCount(dims) != elementCount(weight->proto().dims()) ||
        (holder && !rewriter.mayChange(holder)))
        return false;
    rewriter.store(node, std::array{changedCopy(*weight, [&](Tensor &copy) {
                       copy.mutableProto().mutable_dims()->Assign(dims.begin(), dims.end());
                   })});
    return true;
}

} // namespace

bool joinReshapes(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    if (!onlyReshapes(rewriter, node))
        return false;
    const NodeId first = graph.producer(graph.input(node, 0));
    if (!onlyReshapes(rewriter, first))
        return reshapeWeight(rewriter, node);
    const ValueId input = graph.input(first, 0);
    if (rewriter.haveSameSizes(input, graph.output(node)) &&
        rewriter.replace(graph.output(node), input))
        return true;
    if (rewriter.is(node, "Reshape") && copiesNoSize(rewriter, node)) {
        rewriter.setInput(node, 0, input);
        return true;
    }
    return joinByAxes(rewriter, first, node) ||
           (rewriter.ownProducer(node) && reshapeFrom(rewriter, node, input));
}

} // namespace smith
