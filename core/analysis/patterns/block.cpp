#include "core/analysis/patterns/block.h"

#include "core/analysis/patterns/blocks/block_walk.h"

namespace smith {

Category categoryOf(BlockKind kind)
{
    using enum Category;
    return std::array{Normalization, Normalization, Activation, Activation,
                      Activation,    Data,          Layer,      Layer}[std::to_underlying(kind)];
}

NodeSlot Block::placeOf(std::string_view name) const
{
    const auto found = std::ranges::find(parts, name, &Part::name);
    return found != parts.end() ? found->place : NodeSlot();
}

ValueId Block::valueOf(const GraphIndex &index, std::string_view name) const
{
    const NodeSlot place = placeOf(name);
    return place.node ? index.input(place.node, place.slot) : ValueId();
}

std::vector<Block> findBlocksAmong(const GraphIndex &index, std::span<const NodeId> nodes)
{
    static const RuleTable<Recognizer *> recognizers{{"MatMul", linearAtMatMul},
                                                     {"Neg", ropeAtNeg},
                                                     {"ReduceMean", normAtVariance},
                                                     {"Softmax", attentionAtSoftmax}};
    Matcher matcher(index);
    IdMap<NodeId, bool> isTaken;
    std::vector<Block> blocks;
    for (const NodeId node : nodes) {
        const OpKey op = index.node(node).key();
        std::optional<Block> block;
        if (!index.output(node))
            continue;
        if (const auto *recognize = recognizers.find(op))
            block = (*recognize)(index, node);
        else if (op == "Erf" || op == "Tanh" || op == "Sigmoid" || op == "HardSigmoid" ||
                 op == "Clip")
            block = activationAt(index, matcher, node);
        if (!block ||
            std::ranges::any_of(block->nodes, [&](NodeId member) { return isTaken[member]; }))
            continue;
        for (const NodeId member : block->nodes)
            isTaken[member] = true;
        blocks.push_back(*std::move(block));
    }
    return blocks;
}

std::vector<Block> findBlocks(const GraphIndex &index, GraphId graph)
{
    return findBlocksAmong(index, index.nodes(graph));
}

} // namespace smith
