// LayerNorm and RMSNorm. Their parts are "x", "variance" (the input of that mean), "epsilon", and
// perhaps "scale" and "bias".
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/tensor/attributes.h"

namespace smith {
namespace {

// The axes of a mean that keeps them and takes one or the last few. A mean over others belongs to
// another norm.
std::optional<std::vector<std::int64_t>> normAxes(const BlockWalk &walk, NodeId mean)
{
    auto axes = mean ? listParameter(*walk.index, mean, "axes", 1, Defaults::Count) : std::nullopt;
    if (!axes || axes->empty() ||
        attributeAs<std::int64_t>(walk.index->node(mean), "keepdims") == 0)
        return std::nullopt;
    std::ranges::sort(*axes);
    const bool isTrailing = std::ranges::equal(*axes, std::views::iota(-std::ssize(*axes), 0Z));
    return isTrailing || (axes->size() == 1 && axes->front() != 0) ? axes : std::nullopt;
}

NodeSlot squared(BlockWalk &walk, ValueId square)
{
    if (const NodeId power = walk.back(square, "Pow"))
        return walk.holds(power, 1, 2) ? NodeSlot{power} : NodeSlot();
    const NodeId product = walk.back(square, "Mul");
    return product && walk.index->input(product, 0) == walk.index->input(product, 1)
               ? NodeSlot{product}
               : NodeSlot();
}

// The node that divides by the root of the value, or multiplies by its inverse, and the slot of
// that.
NodeSlot divisionByRoot(BlockWalk &walk, ValueId value)
{
    const GraphIndex &index = *walk.index;
    const NodeId power = walk.forward(value, "Pow").node;
    if (power && walk.holds(power, 1, -0.5))
        return walk.forward(index.output(power), "Mul");
    const NodeId root = power ? power : walk.forward(value, "Sqrt").node;
    if (!root || (power && !walk.holds(power, 1, 0.5)))
        return {};
    if (const NodeId inverse = walk.forward(index.output(root), "Reciprocal").node)
        return walk.forward(index.output(inverse), "Mul");
    const NodeSlot division = walk.forward(index.output(root), "Div");
    if (division.node && division.slot == 1 && walk.holds(division.node, 0, 1))
        return walk.forward(index.output(division.node), "Mul");
    return division.slot == 1 ? division : NodeSlot();
}

// x - mean(x), over these axes. Gives the mean.
NodeId centring(BlockWalk &walk, ValueId difference, const std::vector<std::int64_t> &axes)
{
    const GraphIndex &index = *walk.index;
    BlockWalk tried = walk;
    const NodeId subtraction = tried.back(difference, "Sub");
    const NodeId mean =
        subtraction ? tried.back(index.input(subtraction, 1), "ReduceMean") : NodeId();
    if (normAxes(tried, mean) != axes ||
        tried.beforeCasts(index.input(mean, 0)) != tried.beforeCasts(index.input(subtraction, 0)))
        return {};
    walk = tried;
    return mean;
}

ValueId withWeight(BlockWalk &walk, ValueId value, OpKey op, std::string_view part)
{
    BlockWalk tried = walk;
    const NodeSlot reader = tried.forward(value, op);
    const ValueId weight =
        reader.node ? walk.index->input(reader.node, 1 - reader.slot) : ValueId();
    if (!walk.isWeight(weight))
        return value;
    walk = tried;
    walk.name(part, reader.node, 1 - reader.slot);
    return walk.index->output(reader.node);
}

// TensorFlow writes x * factor + (bias - mean * factor), where the factor has the scale in it.
ValueId asTensorFlowDoes(BlockWalk &walk, NodeSlot scaling, NodeId mean)
{
    const GraphIndex &index = *walk.index;
    const ValueId factor = index.output(scaling.node);
    const auto productWith = [&](ValueId other) {
        for (const NodeSlot use : index.uses(factor)) {
            if (walk.is(use.node, "Mul") &&
                walk.beforeCasts(index.input(use.node, 1 - use.slot)) == walk.beforeCasts(other))
                return index.output(walk.keep(use.node));
        }
        return ValueId();
    };
    const NodeSlot shift = walk.forward(productWith(index.output(mean)), "Sub");
    const NodeId sum = walk.forward(productWith(index.input(mean, 0)), "Add").node;
    if (!sum || !shift.node || shift.slot != 1 || !walk.isWeight(index.input(shift.node, 0)) ||
        walk.forward(index.output(shift.node), "Add").node != sum)
        return {};
    walk.name("scale", scaling.node, 1 - scaling.slot);
    walk.name("bias", shift.node, 0);
    return index.output(sum);
}

} // namespace

std::optional<Block> normAtVariance(const GraphIndex &index, NodeId anchor)
{
    BlockWalk walk(index, anchor);
    const NodeSlot square = squared(walk, index.input(walk.keep(anchor), 0));
    const auto axes = square.node ? normAxes(walk, anchor) : std::nullopt;
    const NodeSlot sum = axes ? walk.forward(index.output(anchor), "Add") : NodeSlot();
    if (!axes || !sum.node || !scalarOf(index, index.input(sum.node, 1 - sum.slot)))
        return std::nullopt;
    walk.name("variance", anchor, 0);
    walk.name("epsilon", sum.node, 1 - sum.slot);
    const NodeSlot division = divisionByRoot(walk, index.output(sum.node));
    if (!division.node)
        return std::nullopt;
    const ValueId deviation = index.input(square.node, 0);
    const ValueId divided = index.input(division.node, 1 - division.slot);
    const NodeId mean = centring(walk, deviation, *axes);
    walk.name("x", mean ? mean : square.node, 0);
    if (mean && walk.is(division.node, "Mul") && walk.isWeight(divided)) {
        const ValueId output = asTensorFlowDoes(walk, division, mean);
        return output ? walk.finish(BlockKind::LayerNorm, output) : std::nullopt;
    }
    // Some subtract the mean a second time for the numerator.
    const NodeId again = mean ? centring(walk, divided, *axes) : NodeId();
    if (mean ? !again ||
                   walk.beforeCasts(index.input(again, 0)) != walk.beforeCasts(index.input(mean, 0))
             : walk.beforeCasts(divided) != walk.beforeCasts(deviation))
        return std::nullopt;
    // The casts that only it reads are part of it.
    for (const NodeId node : std::vector(walk.block.nodes)) {
        for (const ValueId input : index.inputs(node)) {
            const auto isKept = [&](NodeSlot use) {
                return std::ranges::contains(walk.block.nodes, use.node);
            };
            if (walk.beforeCasts(input) != input && !walk.isWeight(input) &&
                !index.isDeclaredAs(input, Role::Output) &&
                std::ranges::all_of(index.uses(input), isKept))
                walk.keep(index.producer(input));
        }
    }
    const ValueId scaled = withWeight(walk, index.output(division.node), "Mul", "scale");
    return mean ? walk.finish(BlockKind::LayerNorm, withWeight(walk, scaled, "Add", "bias"))
                : walk.finish(BlockKind::RmsNorm, scaled);
}

} // namespace smith
