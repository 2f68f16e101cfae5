// LayerNorm and RMSNorm. Their parts are "x", "variance" (the input of that mean), "epsilon", and
// perhaps "scale" and "bias".
#include "core/patterns/blocks/trail.h"
#include "core/tensor/attributes.h"

namespace smith {
namespace {

// Of a mean that keeps its axes, and takes one or the last few: over others it is another norm.
std::optional<std::vector<std::int64_t>> normAxes(const Trail &trail, NodeId mean)
{
    auto axes = mean ? trail.list(mean, "axes", 1) : std::nullopt;
    if (!axes || axes->empty() ||
        attributeAs<std::int64_t>(trail.index->node(mean), "keepdims") == 0)
        return std::nullopt;
    std::ranges::sort(*axes);
    const bool isTrailing = std::ranges::equal(*axes, std::views::iota(-std::ssize(*axes), 0Z));
    return isTrailing || (axes->size() == 1 && axes->front() != 0) ? axes : std::nullopt;
}

NodeSlot squared(Trail &trail, ValueId square)
{
    if (const NodeId power = trail.back(square, "Pow"))
        return trail.holds(power, 1, 2) ? NodeSlot{power} : NodeSlot();
    const NodeId product = trail.back(square, "Mul");
    return product && trail.index->input(product, 0) == trail.index->input(product, 1)
               ? NodeSlot{product}
               : NodeSlot();
}

// The node that divides by the root of the value, or multiplies by its inverse, and the slot of
// that.
NodeSlot divisionByRoot(Trail &trail, ValueId value)
{
    const GraphIndex &index = *trail.index;
    const NodeId power = trail.forward(value, "Pow").node;
    if (power && trail.holds(power, 1, -0.5))
        return trail.forward(index.output(power), "Mul");
    const NodeId root = power ? power : trail.forward(value, "Sqrt").node;
    if (!root || (power && !trail.holds(power, 1, 0.5)))
        return {};
    if (const NodeId inverse = trail.forward(index.output(root), "Reciprocal").node)
        return trail.forward(index.output(inverse), "Mul");
    const NodeSlot division = trail.forward(index.output(root), "Div");
    if (division.node && division.slot == 1 && trail.holds(division.node, 0, 1))
        return trail.forward(index.output(division.node), "Mul");
    return division.slot == 1 ? division : NodeSlot();
}

// x - mean(x), over these axes. Gives the mean.
NodeId centring(Trail &trail, ValueId difference, const std::vector<std::int64_t> &axes)
{
    const GraphIndex &index = *trail.index;
    Trail tried = trail;
    const NodeId subtraction = tried.back(difference, "Sub");
    const NodeId mean =
        subtraction ? tried.back(index.input(subtraction, 1), "ReduceMean") : NodeId();
    if (normAxes(tried, mean) != axes ||
        tried.beforeCasts(index.input(mean, 0)) != tried.beforeCasts(index.input(subtraction, 0)))
        return {};
    trail = tried;
    return mean;
}

ValueId withWeight(Trail &trail, ValueId value, OpKey op, std::string_view part)
{
    Trail tried = trail;
    const NodeSlot reader = tried.forward(value, op);
    const ValueId weight =
        reader.node ? trail.index->input(reader.node, 1 - reader.slot) : ValueId();
    if (!trail.isWeight(weight))
        return value;
    trail = tried;
    trail.name(part, reader.node, 1 - reader.slot);
    return trail.index->output(reader.node);
}

// TensorFlow writes x * factor + (bias - mean * factor), where the factor has the scale in it.
ValueId asTensorFlowDoes(Trail &trail, NodeSlot scaling, NodeId mean)
{
    const GraphIndex &index = *trail.index;
    const ValueId factor = index.output(scaling.node);
    const auto productWith = [&](ValueId other) {
        for (const NodeSlot use : index.uses(factor)) {
            if (trail.is(use.node, "Mul") &&
                trail.beforeCasts(index.input(use.node, 1 - use.slot)) == trail.beforeCasts(other))
                return index.output(trail.keep(use.node));
        }
        return ValueId();
    };
    const NodeSlot shift = trail.forward(productWith(index.output(mean)), "Sub");
    const NodeId sum = trail.forward(productWith(index.input(mean, 0)), "Add").node;
    if (!sum || !shift.node || shift.slot != 1 || !trail.isWeight(index.input(shift.node, 0)) ||
        trail.forward(index.output(shift.node), "Add").node != sum)
        return {};
    trail.name("scale", scaling.node, 1 - scaling.slot);
    trail.name("bias", shift.node, 0);
    return index.output(sum);
}

} // namespace

std::optional<Block> normAtVariance(const GraphIndex &index, NodeId anchor)
{
    Trail trail(index, anchor);
    const NodeSlot square = squared(trail, index.input(trail.keep(anchor), 0));
    const auto axes = square.node ? normAxes(trail, anchor) : std::nullopt;
    const NodeSlot sum = axes ? trail.forward(index.output(anchor), "Add") : NodeSlot();
    if (!axes || !sum.node || !scalarOf(index, index.input(sum.node, 1 - sum.slot)))
        return std::nullopt;
    trail.name("variance", anchor, 0);
    trail.name("epsilon", sum.node, 1 - sum.slot);
    const NodeSlot division = divisionByRoot(trail, index.output(sum.node));
    if (!division.node)
        return std::nullopt;
    const ValueId deviation = index.input(square.node, 0);
    const ValueId divided = index.input(division.node, 1 - division.slot);
    const NodeId mean = centring(trail, deviation, *axes);
    trail.name("x", mean ? mean : square.node, 0);
    if (mean && trail.is(division.node, "Mul") && trail.isWeight(divided)) {
        const ValueId output = asTensorFlowDoes(trail, division, mean);
        return output ? trail.finish(BlockKind::LayerNorm, output) : std::nullopt;
    }
    // Some subtract the mean a second time for the numerator.
    const NodeId again = mean ? centring(trail, divided, *axes) : NodeId();
    if (mean ? !again || trail.beforeCasts(index.input(again, 0)) !=
                             trail.beforeCasts(index.input(mean, 0))
             : trail.beforeCasts(divided) != trail.beforeCasts(deviation))
        return std::nullopt;
    // The casts that only it reads are part of it.
    for (const NodeId node : std::vector(trail.block.nodes)) {
        for (const ValueId input : index.inputs(node)) {
            const auto isKept = [&](NodeSlot use) {
                return std::ranges::contains(trail.block.nodes, use.node);
            };
            if (trail.beforeCasts(input) != input && !trail.isWeight(input) &&
                !index.isDeclaredAs(input, Role::Output) &&
                std::ranges::all_of(index.uses(input), isKept))
                trail.keep(index.producer(input));
        }
    }
    const ValueId scaled = withWeight(trail, index.output(division.node), "Mul", "scale");
    return mean ? trail.finish(BlockKind::LayerNorm, withWeight(trail, scaled, "Add", "bias"))
                : trail.finish(BlockKind::RmsNorm, scaled);
}

} // namespace smith
