// A product with a weight, and a bias. Its parts are "weight" and "bias".
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/analysis/symbolic/fold_constant.h"

namespace smith {

std::optional<Block> linearAtMatMul(const GraphIndex &index, NodeId anchor)
{
    BlockWalk walk(index, anchor);
    const NodeSlot sum = walk.soleReader(index.output(walk.keep(anchor)));
    if (!walk.is(sum.node, "Add") || !walk.isWeight(index.input(anchor, 1)) ||
        walk.isWeight(index.input(anchor, 0)))
        return std::nullopt;
    // A constant with more axes is no bias, but a table of positions, say.
    const Ref<Tensor> bias = foldConstant(index, index.input(sum.node, 1 - sum.slot));
    if (!bias || bias->proto().dims_size() != 1)
        return std::nullopt;
    walk.name("weight", anchor, 1);
    walk.name("bias", walk.keep(sum.node), 1 - sum.slot);
    return walk.finish(BlockKind::Linear, index.output(sum.node));
}

} // namespace smith
