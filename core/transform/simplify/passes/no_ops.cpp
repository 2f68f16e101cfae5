// Nodes that give what they are given.
#include "core/model/operators/operator_facts.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

// Each gives the input that the node's first output equals, or nothing.
using PassedOn = ValueId (*)(const Rewriter &, NodeId);

ValueId firstIf(bool holds, const Rewriter &rewriter, NodeId node)
{
    return holds ? rewriter.graph().input(node, 0) : ValueId();
}

bool areAll(const std::optional<Numbers> &numbers, std::int64_t wanted)
{
    return numbers && std::ranges::count(*numbers, wanted) == std::ssize(*numbers);
}

ValueId always(const Rewriter &rewriter, NodeId node)
{
    return firstIf(!rewriter.graph().isRandom(node), rewriter, node);
}

ValueId ifAlone(const Rewriter &rewriter, NodeId node)
{
    return firstIf(rewriter.graph().inputs(node).size() == 1, rewriter, node);
}

ValueId ifSameSizes(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    return firstIf(rewriter.haveSameSizes(graph.input(node, 0), graph.output(node)), rewriter,
                   node);
}

ValueId ofCast(const Rewriter &rewriter, NodeId node)
{
    // A cast to an 8-bit float saturates, even from the same type.
    const ElementType *type =
        findElementType(rewriter.elementType(rewriter.graph().input(node, 0)));
    return firstIf(type != nullptr && type->isOrdinary() &&
                       type->code == rewriter.elementType(rewriter.graph().output(node)),
                   rewriter, node);
}

ValueId ofSlice(const Rewriter &rewriter, NodeId node)
{
    if (!areAll(rewriter.list(node, "steps", 4, Numbers()), 1))
        return {};
    if (areAll(rewriter.list(node, "starts", 1), 0) &&
        areAll(rewriter.list(node, "ends", 2), INT64_MAX))
        return rewriter.graph().input(node, 0);
    return ifSameSizes(rewriter, node);
}

ValueId ofPad(const Rewriter &rewriter, NodeId node)
{
    return firstIf(areAll(rewriter.list(node, "pads", 1), 0), rewriter, node);
}

ValueId ofTile(const Rewriter &rewriter, NodeId node)
{
    return firstIf(areAll(rewriter.integers(rewriter.graph().input(node, 1)), 1), rewriter, node);
}

ValueId ofTranspose(const Rewriter &rewriter, NodeId node)
{
    const auto order = rewriter.permutation(node);
    return firstIf(order && std::ranges::is_sorted(*order), rewriter, node);
}

ValueId ofSplit(const Rewriter &rewriter, NodeId node)
{
    return firstIf(rewriter.graph().outputs(node).size() == 1, rewriter, node);
}

ValueId ofGather(const Rewriter &rewriter, NodeId node)
{
    const ValueId indices = rewriter.graph().input(node, 1);
    const auto numbers = rewriter.integers(indices);
    const bool takesAll = numbers && rewriter.rank(indices) == 1 &&
                          std::ranges::equal(*numbers, std::views::iota(0Z, std::ssize(*numbers)));
    return takesAll ? ifSameSizes(rewriter, node) : ValueId();
}

ValueId ofResize(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto mode = attributeAs<std::string>(graph.node(node), "coordinate_transformation_mode");
    // Scales such as 1.1 can leave the size as it is, and still move the samples.
    const ValueId scales = graph.input(node, graph.opset(graph.graphOf(node)) >= 11 ? 2 : 1);
    const bool isUnscaled = graph.input(node, 3)
                                ? !findAttribute(graph.node(node), "keep_aspect_ratio_policy")
                                : rewriter.uniformNumber(scales) == 1;
    return isUnscaled && !mode.value_or("").starts_with("tf_") ? ifSameSizes(rewriter, node)
                                                               : ValueId();
}

ValueId ofPool(const Rewriter &rewriter, NodeId node)
{
    const auto isEverywhere = [&](std::string_view name, std::int64_t number) {
        return areAll(attributeAs<Numbers>(rewriter.graph().node(node), name).value_or(Numbers()),
                      number);
    };
    return firstIf(isEverywhere("kernel_shape", 1) && isEverywhere("strides", 1) &&
                       isEverywhere("pads", 0),
                   rewriter, node);
}

// Whether broadcasting against the node's other inputs leaves the value as it is.
bool hasResultsSizes(const Rewriter &rewriter, NodeId node, ValueId value)
{
    return rewriter.haveSameSizes(value, rewriter.graph().output(node)) ||
           std::ranges::all_of(rewriter.graph().inputs(node), [&](ValueId other) {
               return other == value || rewriter.rank(other) == 0;
           });
}

template <int neutral>
ValueId besideNeutral(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const std::size_t sides = factsOf(graph.node(node).key()).has(Trait::Commutative) ? 2 : 1;
    for (std::size_t slot = 0; slot < sides; ++slot) {
        const ValueId value = graph.input(node, slot);
        if (rewriter.uniformNumber(graph.input(node, 1 - slot)) == neutral &&
            hasResultsSizes(rewriter, node, value))
            return value;
    }
    return {};
}

ValueId ofWhere(const Rewriter &rewriter, NodeId node)
{
    const auto condition = rewriter.uniformNumber(rewriter.graph().input(node, 0));
    const ValueId taken = rewriter.graph().input(node, condition == 0 ? 2 : 1);
    return condition && hasResultsSizes(rewriter, node, taken) ? taken : ValueId();
}

ValueId ifUndoneAgain(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const NodeId first = graph.producer(graph.input(node, 0));
    return rewriter.is(first, graph.node(node).key()) ? graph.input(first, 0) : ValueId();
}

// An elementwise node broadcasts by itself, where its other inputs have the sizes already.
bool dropExpand(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto result = rewriter.sizes(graph.output(node));
    const ValueIds inputs = graph.inputs(node);
    // Before opset 8, Sum and its kin do not broadcast.
    if (!result || graph.opset(graph.graphOf(node)) < 8)
        return false;
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        const NodeId expand = rewriter.ownProducer(node, slot);
        if (!rewriter.is(expand, "Expand"))
            continue;
        ValueIds narrower = inputs;
        narrower[slot] = graph.input(expand, 0);
        const auto isGiven = [&](std::size_t fromEnd) {
            return std::ranges::any_of(narrower, [&](ValueId input) {
                const KnownSizes sizes = rewriter.sizes(input).value_or(KnownSizes());
                return fromEnd < sizes.size() &&
                       sizes[sizes.size() - 1 - fromEnd] == (*result)[result->size() - 1 - fromEnd];
            });
        };
        if (std::ranges::all_of(std::views::iota(0UZ, result->size()), isGiven)) {
            rewriter.setInput(node, slot, narrower[slot]);
            return true;
        }
    }
    return false;
}

} // namespace

bool removeNoOp(Rewriter &rewriter, NodeId node)
{
    static const RuleTable<PassedOn> rules{
        {"Add", besideNeutral<0>},
        {"And", besideNeutral<1>},
        {"AveragePool", ofPool},
        {"Cast", ofCast},
        {"CastLike", ofCast},
        {"Concat", ifAlone},
        {"Div", besideNeutral<1>},
        {"Dropout", always},
        {"Expand", ifSameSizes},
        {"Flatten", ifSameSizes},
        {"Gather", ofGather},
        {"Identity", always},
        {"Max", ifAlone},
        {"MaxPool", ofPool},
        {"Mean", ifAlone},
        {"Min", ifAlone},
        {"Mul", besideNeutral<1>},
        {"Neg", ifUndoneAgain},
        {"Not", ifUndoneAgain},
        {"Or", besideNeutral<0>},
        {"Pad", ofPad},
        {"Pow", besideNeutral<1>},
        {"ReduceMax", ifSameSizes},
        {"ReduceMean", ifSameSizes},
        {"ReduceMin", ifSameSizes},
        {"ReduceProd", ifSameSizes},
        {"ReduceSum", ifSameSizes},
        {"Reshape", ifSameSizes},
        {"Resize", ofResize},
        {"Slice", ofSlice},
        {"Split", ofSplit},
        {"Squeeze", ifSameSizes},
        {"Sub", besideNeutral<0>},
        {"Sum", ifAlone},
        {"Tile", ofTile},
        {"Transpose", ofTranspose},
        {"Where", ofWhere},
        {"Xor", besideNeutral<0>},
    };
    const GraphIndex &graph = rewriter.graph();
    if (!rewriter.isPlain(node))
        return false;
    const OpKey op = graph.node(node).key();
    const PassedOn *rule = rules.find(op);
    const bool givesMore =
        std::ranges::any_of(graph.outputs(node) | std::views::drop(1),
                            [&](ValueId output) { return graph.isUsed(output); });
    if (const ValueId same = rule != nullptr && !givesMore ? (*rule)(rewriter, node) : ValueId())
        return rewriter.replace(graph.output(node), same);
    return factsOf(op).has(Trait::Broadcasts) && dropExpand(rewriter, node);
}

} // namespace smith
