// Softmax(queries × keys) × values, with the changes of shape around it. Its parts are "queries",
// "keys" and "values" (the inputs of the two products), "scores" (Softmax's input), and any number
// of "scale", "divisor", "mask" and "other", which is what no Attention operator can do.
#include "core/patterns/blocks/trail.h"
#include "core/tensor/attributes.h"

namespace smith {
namespace {

// Exporters compute the scale from the head's size.
bool isFactor(const Trail &trail, ValueId value, int depth = 0)
{
    const GraphIndex &index = *trail.index;
    const NodeId producer = index.producer(value);
    if (trail.isWeight(value))
        return depth > 0 || scalarOf(index, value);
    const OperatorFacts &facts = factsOf(producer ? index.node(producer).key() : OpKey());
    if (facts.has(Trait::ReadsOnlyShape))
        return true;
    constexpr int deepest = 10;
    return depth < deepest && facts.has(Trait::ComputesSizes) &&
           index.node(producer).inputCount() <= 5 &&
           std::ranges::all_of(
               index.inputs(producer),
               [&](ValueId input) { return !input || isFactor(trail, input, depth + 1); });
}

// The value that a Mul or a Div scales, or false.
ValueId unscaled(Trail &trail, ValueId value)
{
    for (const auto &[op, slot] : {std::pair{"Mul", 1UZ}, {"Mul", 0UZ}, {"Div", 1UZ}}) {
        const NodeId node = trail.index->producer(trail.beforeCasts(value));
        if (trail.is(node, op) && isFactor(trail, trail.index->input(node, slot))) {
            trail.name(trail.is(node, "Mul") ? "scale" : "divisor", trail.back(value, op), slot);
            return trail.index->input(node, 1 - slot);
        }
    }
    return {};
}

// Back from the scores to the product that they come from.
NodeId productBehind(Trail &trail, ValueId value, int depth = 0)
{
    constexpr int deepest = 8;
    const GraphIndex &index = *trail.index;
    if (!value || depth > deepest || !trail.soleReader(value).node)
        return {};
    if (const NodeId product = trail.back(value, "MatMul"))
        return product;
    if (const ValueId plain = unscaled(trail, value))
        return productBehind(trail, plain, depth + 1);
    for (const auto &[op, slot] :
         {std::pair{"Add", 0UZ}, {"Add", 1UZ}, {"Where", 1UZ}, {"Where", 2UZ}, {"Reshape", 0UZ}}) {
        if (!trail.is(index.producer(trail.beforeCasts(value)), op))
            continue;
        Trail tried = trail;
        const NodeId node = tried.back(value, op);
        tried.name(tried.is(node, "Add") ? "mask" : "other", node,
                   tried.is(node, "Add") ? 1 - slot : 0);
        if (const NodeId product = productBehind(tried, index.input(node, slot), depth + 1)) {
            trail = tried;
            return product;
        }
    }
    return {};
}

bool arrangesHeads(const Trail &trail, NodeId node)
{
    return std::ranges::any_of(
        std::array{"Transpose", "Reshape", "Unsqueeze", "Squeeze", "Expand", "Identity"},
        [&](OpKey op) { return trail.is(node, op); });
}

void takeOperand(Trail &trail, ValueId value, bool mayBeScaled)
{
    constexpr int mostSteps = 10;
    for (int step = 0; step < mostSteps && trail.soleReader(value).node; ++step) {
        const NodeId producer = trail.index->producer(value);
        if (arrangesHeads(trail, producer))
            value = trail.index->input(trail.keep(producer), 0);
        else
            value = mayBeScaled && trail.beforeCasts(value) == value ? unscaled(trail, value)
                                                                     : ValueId();
    }
}

// PyTorch guards against rows that are masked whole, with Where(IsNaN(p), 0, p).
ValueId afterGuards(Trail &trail, ValueId weights)
{
    const GraphIndex &index = *trail.index;
    for (const NodeSlot use : index.uses(weights)) {
        const NodeId test = trail.is(use.node, "Where") && use.slot == 2
                                ? index.producer(index.input(use.node, 0))
                                : NodeId();
        if (trail.is(test, "IsNaN") && index.input(test, 0) == weights) {
            trail.keep(test);
            trail.name("other", trail.keep(use.node), 0);
            weights = index.output(use.node);
            break;
        }
    }
    for (const char *op : {"Dropout", "Reshape"}) {
        if (const NodeId node = trail.forward(weights, op).node) {
            if (trail.is(node, "Reshape") || index.isRandom(node))
                trail.name("other", node, 0);
            weights = index.output(node);
        }
    }
    return weights;
}

// Without shapes, the rank shows in a permutation.
bool isOverKeys(const Trail &trail, NodeId softmax)
{
    const GraphIndex &index = *trail.index;
    const std::int64_t axis = attributeAs<std::int64_t>(index.node(softmax), "axis")
                                  .value_or(index.opset(index.graphOf(softmax)) >= 13 ? -1 : 1);
    return axis == -1 || std::ranges::any_of(trail.block.nodes, [&](NodeId node) {
               return std::ssize(attributeAs<std::vector<std::int64_t>>(index.node(node), "perm")
                                     .value_or(std::vector<std::int64_t>())) == axis + 1;
           });
}

} // namespace

std::optional<Block> attentionAtSoftmax(const GraphIndex &index, NodeId anchor)
{
    Trail trail(index, anchor);
    trail.name("scores", trail.keep(anchor), 0);
    const NodeId scores = productBehind(trail, index.input(anchor, 0));
    const NodeSlot mixing =
        scores ? trail.forward(afterGuards(trail, index.output(anchor)), "MatMul") : NodeSlot();
    // A product with a weight before a Softmax is a classifier or a router.
    if (!mixing.node || mixing.slot != 0 || trail.isWeight(index.input(scores, 1)) ||
        trail.isWeight(index.input(mixing.node, 1)))
        return std::nullopt;
    for (const auto &[part, node, slot] : {std::tuple{"queries", scores, 0UZ},
                                           {"keys", scores, 1UZ},
                                           {"values", mixing.node, 1UZ}}) {
        trail.name(part, node, slot);
        takeOperand(trail, index.input(node, slot), node == scores);
    }
    ValueId output = index.output(mixing.node);
    for (int step = 0; step < 4; ++step) {
        if (const NodeSlot reader = trail.soleReader(output);
            reader.slot == 0 && arrangesHeads(trail, reader.node))
            output = index.output(trail.keep(reader.node));
    }
    return isOverKeys(trail, anchor) ? trail.finish(BlockKind::Attention, output) : std::nullopt;
}

} // namespace smith
