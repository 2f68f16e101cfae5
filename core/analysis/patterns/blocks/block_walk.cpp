#include "core/analysis/patterns/blocks/block_walk.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/tensor/attributes.h"

namespace smith {

NodeId BlockWalk::keep(NodeId node)
{
    if (node && !std::ranges::contains(block.nodes, node))
        block.nodes.push_back(node);
    return node;
}

bool BlockWalk::passesOn(NodeId node) const
{
    const ElementType *type =
        is(node, "Cast")
            ? findElementType(attributeAs<std::int64_t>(index->node(node), "to").value_or(0))
            : nullptr;
    return is(node, "Identity") || is(node, "CastLike") ||
           (type != nullptr && type->kind == ElementType::Kind::Float && type->isOrdinary());
}

ValueId BlockWalk::beforeCasts(ValueId value) const
{
    // The bound also ends a cycle.
    for (int passed = 0; passed < 4 && passesOn(index->producer(value)); ++passed)
        value = index->input(index->producer(value), 0);
    return value;
}

NodeId BlockWalk::back(ValueId value, OpKey op)
{
    const ValueId source = beforeCasts(value);
    if (!is(index->producer(source), op))
        return {};
    while (value != source)
        value = index->input(keep(index->producer(value)), 0);
    return keep(index->producer(source));
}

NodeSlot BlockWalk::soleReader(ValueId value) const
{
    NodeSlot reader;
    constexpr std::size_t mostUses = 16;
    if (!value || index->useCount(value, mostUses) >= mostUses ||
        index->isDeclaredAs(value, Role::Output))
        return {};
    for (const NodeSlot use : index->uses(value)) {
        if (factsOf(index->node(use.node).key()).has(Trait::ReadsOnlyShape) ||
            (use.slot == 1 && is(use.node, "CastLike")))
            continue;
        if (reader.node || index->graphOf(use.node) != m_graph)
            return {};
        reader = use;
    }
    return reader;
}

NodeSlot BlockWalk::forward(ValueId value, OpKey op)
{
    std::vector<NodeId> casts;
    NodeSlot reader = soleReader(value);
    for (; casts.size() < 4 && passesOn(reader.node);
         reader = soleReader(index->output(reader.node)))
        casts.push_back(reader.node);
    if (!is(reader.node, op))
        return {};
    for (const NodeId cast : casts)
        keep(cast);
    keep(reader.node);
    return reader;
}

std::optional<Block> BlockWalk::finish(BlockKind kind, ValueId output)
{
    const auto staysWithin = [&](NodeSlot use) {
        return std::ranges::contains(block.nodes, use.node) ||
               factsOf(index->node(use.node).key()).has(Trait::ReadsOnlyShape) ||
               (use.slot == 1 && is(use.node, "CastLike"));
    };
    for (const NodeId node : block.nodes) {
        for (const ValueId made : index->outputs(node)) {
            if (made && made != output &&
                (index->isDeclaredAs(made, Role::Output) ||
                 !std::ranges::all_of(index->uses(made), staysWithin)))
                return std::nullopt;
        }
    }
    block.kind = kind;
    block.output = output;
    return block;
}

} // namespace smith
