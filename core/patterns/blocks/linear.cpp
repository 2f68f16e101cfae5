// A product with a weight, and a bias. Its parts are "weight" and "bias".
#include "core/patterns/blocks/trail.h"
#include "core/symbolic/fold_constant.h"

namespace smith {

std::optional<Block> linearAtMatMul(const GraphIndex &index, NodeId anchor)
{
    Trail trail(index, anchor);
    const NodeSlot sum = trail.soleReader(index.output(trail.keep(anchor)));
    if (!trail.is(sum.node, "Add") || !trail.isWeight(index.input(anchor, 1)) ||
        trail.isWeight(index.input(anchor, 0)))
        return std::nullopt;
    // With more axes it is a table of positions, say.
    const Ref<Tensor> bias = foldConstant(index, index.input(sum.node, 1 - sum.slot));
    if (!bias || bias->proto().dims_size() != 1)
        return std::nullopt;
    trail.name("weight", anchor, 1);
    trail.name("bias", trail.keep(sum.node), 1 - sum.slot);
    return trail.finish(BlockKind::Linear, index.output(sum.node));
}

} // namespace smith
