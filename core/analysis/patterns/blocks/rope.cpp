// x * cos + (-second half, first half) * sin. Its parts are "x", "cos", "sin", "halves" (the
// Concat), and "first" and "second", the inputs of the nodes that take the halves.
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/analysis/symbolic/fold_constant.h"

namespace smith {
namespace {

// Both from one Split, or from Slices that meet in the middle.
bool takeHalves(BlockWalk &walk, ValueId first, ValueId second)
{
    const GraphIndex &index = *walk.index;
    const auto list = [&](NodeId node, std::string_view attribute, std::size_t slot) {
        return listParameter(index, node, attribute, slot, Defaults::Count);
    };
    if (const NodeId split = walk.back(first, "Split")) {
        walk.name("first", split, 0);
        const auto lengths = list(split, "split", 1);
        return index.outputs(split) == ValueIds{first, second} &&
               (!lengths || (lengths->size() == 2 && lengths->front() == lengths->back()));
    }
    const NodeId low = walk.back(first, "Slice");
    const NodeId high = walk.back(second, "Slice");
    if (!low || !high)
        return false;
    walk.name("first", low, 0);
    walk.name("second", high, 0);
    using List = std::vector<std::int64_t>;
    const auto isContiguous = [&](NodeId slice) {
        return !index.input(slice, 4) || list(slice, "steps", 4) == List{1};
    };
    return index.input(low, 0) == index.input(high, 0) && list(low, "starts", 1) == List{0} &&
           list(low, "ends", 2) == list(high, "starts", 1) &&
           list(low, "axes", 3) == list(high, "axes", 3) && isContiguous(low) && isContiguous(high);
}

} // namespace

std::optional<Block> ropeAtNeg(const GraphIndex &index, NodeId anchor)
{
    BlockWalk walk(index, anchor);
    const NodeSlot halves = walk.forward(index.output(walk.keep(anchor)), "Concat");
    if (!halves.node || halves.slot != 0 || index.node(halves.node).inputCount() != 2 ||
        !takeHalves(walk, index.input(halves.node, 1), index.input(anchor, 0)))
        return std::nullopt;
    const NodeSlot sine = walk.forward(index.output(halves.node), "Mul");
    const NodeSlot sum = sine.node ? walk.forward(index.output(sine.node), "Add") : NodeSlot();
    const NodeId cosine =
        sum.node ? walk.back(index.input(sum.node, 1 - sum.slot), "Mul") : NodeId();
    const ValueId x = walk.block.valueOf(index, "first");
    const std::size_t slot = cosine && index.input(cosine, 0) == x ? 0 : 1;
    if (!cosine || index.input(cosine, slot) != x)
        return std::nullopt;
    walk.name("x", cosine, slot);
    walk.name("cos", cosine, 1 - slot);
    walk.name("sin", sine.node, 1 - sine.slot);
    walk.name("halves", halves.node, 0);
    // The split into heads comes with it, as it does with Attention's values.
    BlockWalk withHeads = walk;
    const NodeId transpose = withHeads.back(x, "Transpose");
    const bool splitsHeads = transpose && withHeads.back(index.input(transpose, 0), "Reshape");
    auto block =
        splitsHeads ? withHeads.finish(BlockKind::Rope, index.output(sum.node)) : std::nullopt;
    return block ? block : walk.finish(BlockKind::Rope, index.output(sum.node));
}

} // namespace smith
