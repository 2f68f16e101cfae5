// x * cos + (-second half, first half) * sin. Its parts are "x", "cos", "sin", "halves" (the
// Concat), and "first" and "second", the inputs of the nodes that take the halves.
#include "core/patterns/blocks/trail.h"

namespace smith {
namespace {

// Both from one Split, or from Slices that meet in the middle.
bool takeHalves(Trail &trail, ValueId first, ValueId second)
{
    const GraphIndex &index = *trail.index;
    if (const NodeId split = trail.back(first, "Split")) {
        trail.name("first", split, 0);
        const auto lengths = trail.list(split, "split", 1);
        return index.outputs(split) == ValueIds{first, second} &&
               (!lengths || (lengths->size() == 2 && lengths->front() == lengths->back()));
    }
    const NodeId low = trail.back(first, "Slice");
    const NodeId high = trail.back(second, "Slice");
    if (!low || !high)
        return false;
    trail.name("first", low, 0);
    trail.name("second", high, 0);
    using List = std::vector<std::int64_t>;
    const auto isContiguous = [&](NodeId slice) {
        return !index.input(slice, 4) || trail.list(slice, "steps", 4) == List{1};
    };
    return index.input(low, 0) == index.input(high, 0) && trail.list(low, "starts", 1) == List{0} &&
           trail.list(low, "ends", 2) == trail.list(high, "starts", 1) &&
           trail.list(low, "axes", 3) == trail.list(high, "axes", 3) && isContiguous(low) &&
           isContiguous(high);
}

} // namespace

std::optional<Block> ropeAtNeg(const GraphIndex &index, NodeId anchor)
{
    Trail trail(index, anchor);
    const NodeSlot halves = trail.forward(index.output(trail.keep(anchor)), "Concat");
    if (!halves.node || halves.slot != 0 || index.node(halves.node).inputCount() != 2 ||
        !takeHalves(trail, index.input(halves.node, 1), index.input(anchor, 0)))
        return std::nullopt;
    const NodeSlot sine = trail.forward(index.output(halves.node), "Mul");
    const NodeSlot sum = sine.node ? trail.forward(index.output(sine.node), "Add") : NodeSlot();
    const NodeId cosine =
        sum.node ? trail.back(index.input(sum.node, 1 - sum.slot), "Mul") : NodeId();
    const ValueId x = trail.block.valueOf(index, "first");
    const std::size_t slot = cosine && index.input(cosine, 0) == x ? 0 : 1;
    if (!cosine || index.input(cosine, slot) != x)
        return std::nullopt;
    trail.name("x", cosine, slot);
    trail.name("cos", cosine, 1 - slot);
    trail.name("sin", sine.node, 1 - sine.slot);
    trail.name("halves", halves.node, 0);
    // The split into heads comes with it, as it does with Attention's values.
    Trail withHeads = trail;
    const NodeId transpose = withHeads.back(x, "Transpose");
    const bool splitsHeads = transpose && withHeads.back(index.input(transpose, 0), "Reshape");
    auto block =
        splitsHeads ? withHeads.finish(BlockKind::Rope, index.output(sum.node)) : std::nullopt;
    return block ? block : trail.finish(BlockKind::Rope, index.output(sum.node));
}

} // namespace smith
