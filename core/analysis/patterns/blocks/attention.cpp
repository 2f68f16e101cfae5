// Softmax(queries × keys) × values, with the changes of shape around it. Its parts are "queries",
// "keys" and "values" (the inputs of the two products), "scores" (Softmax's input), and any number
// of "scale", "divisor", "mask" and "other", which is what no Attention operator can do.
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/model/tensor/attributes.h"

namespace smith {
namespace {

// Exporters compute the scale from the head's size.
bool isFactor(const BlockWalk &walk, ValueId value, int depth = 0)
{
    const GraphIndex &index = *walk.index;
    const NodeId producer = index.producer(value);
    if (walk.isWeight(value))
        return depth > 0 || scalarOf(index, value);
    const OperatorFacts &facts = factsOf(producer ? index.node(producer).key() : OpKey());
    if (facts.has(Trait::ReadsOnlyShape))
        return true;
    constexpr int deepest = 10;
    return depth < deepest && facts.has(Trait::ComputesSizes) &&
           index.node(producer).inputCount() <= 5 &&
           std::ranges::all_of(
               index.inputs(producer),
               [&](ValueId input) { return !input || isFactor(walk, input, depth + 1); });
}

// The value that a Mul or a Div scales, or false.
ValueId unscaled(BlockWalk &walk, ValueId value)
{
    for (const auto &[op, slot] : {std::pair{"Mul", 1UZ}, {"Mul", 0UZ}, {"Div", 1UZ}}) {
        const NodeId node = walk.index->producer(walk.beforeCasts(value));
        if (walk.is(node, op) && isFactor(walk, walk.index->input(node, slot))) {
            walk.name(walk.is(node, "Mul") ? "scale" : "divisor", walk.back(value, op), slot);
            return walk.index->input(node, 1 - slot);
        }
    }
    return {};
}

// Back from the scores to the product that they come from.
NodeId productBehind(BlockWalk &walk, ValueId value, int depth = 0)
{
    constexpr int deepest = 8;
    const GraphIndex &index = *walk.index;
    if (!value || depth > deepest || !walk.soleReader(value).node)
        return {};
    if (const NodeId product = walk.back(value, "MatMul"))
        return product;
    if (const ValueId plain = unscaled(walk, value))
        return productBehind(walk, plain, depth + 1);
    for (const auto &[op, slot] :
         {std::pair{"Add", 0UZ}, {"Add", 1UZ}, {"Where", 1UZ}, {"Where", 2UZ}, {"Reshape", 0UZ}}) {
        if (!walk.is(index.producer(walk.beforeCasts(value)), op))
            continue;
        BlockWalk tried = walk;
        const NodeId node = tried.back(value, op);
        tried.name(tried.is(node, "Add") ? "mask" : "other", node,
                   tried.is(node, "Add") ? 1 - slot : 0);
        if (const NodeId product = productBehind(tried, index.input(node, slot), depth + 1)) {
            walk = tried;
            return product;
        }
    }
    return {};
}

bool arrangesHeads(const BlockWalk &walk, NodeId node)
{
    return std::ranges::any_of(
        std::array{"Transpose", "Reshape", "Unsqueeze", "Squeeze", "Expand", "Identity"},
        [&](OpKey op) { return walk.is(node, op); });
}

void takeOperand(BlockWalk &walk, ValueId value, bool mayBeScaled)
{
    constexpr int mostSteps = 10;
    for (int step = 0; step < mostSteps && walk.soleReader(value).node; ++step) {
        const NodeId producer = walk.index->producer(value);
        if (arrangesHeads(walk, producer))
            value = walk.index->input(walk.keep(producer), 0);
        else
            value =
                mayBeScaled && walk.beforeCasts(value) == value ? unscaled(walk, value) : ValueId();
    }
}

// PyTorch guards against rows that are masked whole, with Where(IsNaN(p), 0, p).
ValueId afterGuards(BlockWalk &walk, ValueId weights)
{
    const GraphIndex &index = *walk.index;
    for (const NodeSlot use : index.uses(weights)) {
        const NodeId test = walk.is(use.node, "Where") && use.slot == 2
                                ? index.producer(index.input(use.node, 0))
                                : NodeId();
        if (walk.is(test, "IsNaN") && index.input(test, 0) == weights) {
            walk.keep(test);
            walk.name("other", walk.keep(use.node), 0);
            weights = index.output(use.node);
            break;
        }
    }
    for (const char *op : {"Dropout", "Reshape"}) {
        if (const NodeId node = walk.forward(weights, op).node) {
            if (walk.is(node, "Reshape") || index.isRandom(node))
                walk.name("other", node, 0);
            weights = index.output(node);
        }
    }
    return weights;
}

// Without shapes, the rank shows in a permutation.
bool isOverKeys(const BlockWalk &walk, NodeId softmax)
{
    const GraphIndex &index = *walk.index;
    const std::int64_t axis = attributeAs<std::int64_t>(index.node(softmax), "axis")
                                  .value_or(index.opset(index.graphOf(softmax)) >= 13 ? -1 : 1);
    return axis == -1 || std::ranges::any_of(walk.block.nodes, [&](NodeId node) {
               return std::ssize(attributeAs<std::vector<std::int64_t>>(index.node(node), "perm")
                                     .value_or(std::vector<std::int64_t>())) == axis + 1;
           });
}

} // namespace

std::optional<Block> attentionAtSoftmax(const GraphIndex &index, NodeId anchor)
{
    BlockWalk walk(index, anchor);
    walk.name("scores", walk.keep(anchor), 0);
    const NodeId scores = productBehind(walk, index.input(anchor, 0));
    const NodeSlot mixing =
        scores ? walk.forward(afterGuards(walk, index.output(anchor)), "MatMul") : NodeSlot();
    // A product with a weight before a Softmax is a classifier or a router.
    if (!mixing.node || mixing.slot != 0 || walk.isWeight(index.input(scores, 1)) ||
        walk.isWeight(index.input(mixing.node, 1)))
        return std::nullopt;
    for (const auto &[part, node, slot] : {std::tuple{"queries", scores, 0UZ},
                                           {"keys", scores, 1UZ},
                                           {"values", mixing.node, 1UZ}}) {
        walk.name(part, node, slot);
        takeOperand(walk, index.input(node, slot), node == scores);
    }
    ValueId output = index.output(mixing.node);
    for (int step = 0; step < 4; ++step) {
        if (const NodeSlot reader = walk.soleReader(output);
            reader.slot == 0 && arrangesHeads(walk, reader.node))
            output = index.output(walk.keep(reader.node));
    }
    return isOverKeys(walk, anchor) ? walk.finish(BlockKind::Attention, output) : std::nullopt;
}

} // namespace smith
