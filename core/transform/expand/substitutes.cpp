#include "core/transform/expand/substitutes.h"

#include "core/transform/simplify/reshape_target.h"

#include <array>

namespace smith {
namespace {

using Written = Result<std::vector<std::string>>;

Written one(std::string output)
{
    return std::vector{std::move(output)};
}

Result<> requireFloat(const Expansion &node)
{
    if (node.type == nullptr || node.type->kind != ElementType::Kind::Float)
        return fail(ErrorCode::Refused, "its input is not known to be of a floating-point type");
    return {};
}

// `op` of the first input and a number.
Written withNumber(Expansion &node, std::string_view op, double number)
{
    TRY(requireFloat(node));
    return one(node.body.add(op, {node.input(0), node.number(number)}));
}

Written negated(Expansion &node, const std::string &value)
{
    TRY(requireFloat(node));
    return one(node.body.add("Mul", {value, node.number(-1)}));
}

// By multiplying, for the exponents that models have.
Written power(Expansion &node)
{
    const ValueId exponent = node.index.input(node.id, 1);
    const auto number = node.known.byteCount(exponent) <= 8 &&
                                node.known.rank(exponent) <=
                                    node.known.rank(node.index.input(node.id, 0)).value_or(0)
                            ? node.known.reals(exponent)
                            : std::nullopt;
    const double times = number && number->size() == 1 ? number->front() : 0;
    if (times != 2 && times != 3 && times != 4)
        return fail(ErrorCode::Refused, "its exponent is not 2, 3 or 4");
    const std::string square = node.body.add("Mul", {node.input(0), node.input(0)});
    return one(times == 2 ? square
                          : node.body.add("Mul", {square, times == 3 ? node.input(0) : square}));
}

Written reshaped(Expansion &node)
{
    const auto to = node.known.sizes(node.index.output(node.id));
    const auto target =
        to ? reshapeTarget(node.known.sizes(node.index.input(node.id, 0)), *to, MayCopy::Batch)
           : std::nullopt;
    if (!target)
        return fail(ErrorCode::Refused, "its sizes are not known");
    return one(node.body.add("Reshape", {node.input(0), node.body.integers(*target)}));
}

Written reducedOverPicture(Expansion &node, std::string_view op)
{
    TRY_ASSIGN(const std::int64_t rank, node.rankOf(0));
    return one(node.body.withAxes(
        op, node.input(0), Numbers(std::from_range, std::views::iota(2Z, std::max(rank, 2Z)))));
}

Written pooledWhole(Expansion &node, std::string_view op)
{
    Numbers kernel;
    for (const KnownSize &size :
         node.known.sizes(node.index.input(node.id, 0)).value_or(KnownSizes()) |
             std::views::drop(2))
        kernel.push_back(size.number.value_or(0));
    if (kernel.empty() || std::ranges::contains(kernel, 0))
        return fail(ErrorCode::Refused, "its sizes are not known");
    return one(node.body.add(op, {node.input(0)}, {{"kernel_shape", kernel}}));
}

Written batchNorm(Expansion &node)
{
    TRY(requireFloat(node));
    TRY_ASSIGN(const std::int64_t rank, node.rankOf(0));
    if (node.index.outputs(node.id).size() > 1 || node.integer("training_mode", 0) != 0 ||
        node.integer("spatial", 1) == 0 || rank < 2)
        return fail(ErrorCode::Refused, "it is not the usual form for inference");
    BodyBuilder &body = node.body;
    const auto typed = [&](std::size_t slot) { return node.toOwnType(node.input(slot)); };
    const auto perChannel = [&](const std::string &value) {
        return rank == 2 ? value
                         : body.withAxes("Unsqueeze", value,
                                         Numbers(std::from_range, std::views::iota(1Z, rank - 1)));
    };
    const std::string factor = body.add(
        "Div", {typed(1),
                body.add("Sqrt",
                         {body.add("Add", {typed(4), node.number(node.real("epsilon", 1e-5F))})})});
    const std::string shift = body.add("Sub", {typed(2), body.add("Mul", {typed(3), factor})});
    return one(
        body.add("Add", {body.add("Mul", {node.input(0), perChannel(factor)}), perChannel(shift)}));
}

Written slices(Expansion &node)
{
    const auto axis =
        node.known.fromFront(Numbers{node.integer("axis", 0)}, node.index.input(node.id, 0));
    std::vector<std::string> parts;
    std::int64_t start = 0;
    for (const ValueId output : node.index.outputs(node.id)) {
        const auto sizes = node.known.sizes(output);
        const auto length = axis && sizes && node.body.opset() >= 10
                                ? (*sizes)[static_cast<std::size_t>(axis->front())].number
                                : std::nullopt;
        if (!length || !axis)
            return fail(ErrorCode::Refused, "its sizes are not known");
        parts.push_back(node.body.add("Slice", {node.input(0), node.body.integers({start}),
                                                node.body.integers({start + *length}),
                                                node.body.integers(*axis)}));
        start += *length;
    }
    return parts;
}

// For one constant index, as x[:, 0] is exported.
Written sliceAtIndex(Expansion &node)
{
    const ValueId indices = node.index.input(node.id, 1);
    const auto at = node.known.integers(indices);
    const auto rank = node.known.rank(indices);
    const auto axis =
        node.known.fromFront(Numbers{node.integer("axis", 0)}, node.index.input(node.id, 0));
    if (!at || at->size() != 1 || !axis || rank > 1 || node.body.opset() < 10)
        return fail(ErrorCode::Refused, "it does not take one fixed position");
    BodyBuilder &body = node.body;
    const std::int64_t end = at->front() == -1 ? INT64_MAX : at->front() + 1;
    const std::string part = body.add(
        "Slice", {node.input(0), body.integers(*at), body.integers({end}), body.integers(*axis)});
    return one(rank == 1 ? part : body.withAxes("Squeeze", part, *axis));
}

} // namespace

std::span<const Substitute> substitutes()
{
    using Old = Expansion &;
    static const auto table = std::to_array<Substitute>({
        {"Abs", "Max Mul",
         [](Old node) -> Written {
             TRY_ASSIGN(const auto minus, negated(node, node.input(0)));
             return one(node.body.add("Max", {node.input(0), minus[0]}));
         }},
        {"BatchNormalization", "Add Mul", batchNorm},
        {"Div", "Mul Reciprocal",
         [](Old node) -> Written {
             TRY(requireFloat(node));
             return one(node.body.add(
                 "Mul", {node.input(0), node.body.add("Reciprocal", {node.input(1)})}));
         }},
        {"Flatten", "Reshape", reshaped},
        {"Gather", "Slice Squeeze", sliceAtIndex},
        {"Gather", "Reshape Slice", sliceAtIndex},
        {"GlobalAveragePool", "AveragePool",
         [](Old node) { return pooledWhole(node, "AveragePool"); }},
        {"GlobalAveragePool", "ReduceMean",
         [](Old node) { return reducedOverPicture(node, "ReduceMean"); }},
        {"GlobalMaxPool", "MaxPool", [](Old node) { return pooledWhole(node, "MaxPool"); }},
        {"GlobalMaxPool", "ReduceMax",
         [](Old node) { return reducedOverPicture(node, "ReduceMax"); }},
        {"HardSigmoid", "Add Clip Mul",
         [](Old node) -> Written {
             BodyBuilder &body = node.body;
             const std::string line = body.add(
                 "Add", {body.add("Mul", {node.input(0), node.number(node.real("alpha", 0.2F))}),
                         node.number(node.real("beta", 0.5F))});
             return one(body.opset() < 11
                            ? body.add("Clip", {line}, {{"min", 0.0F}, {"max", 1.0F}})
                            : body.add("Clip", {line, node.number(0), node.number(1)}));
         }},
        {"LeakyRelu", "PRelu",
         [](Old node) { return withNumber(node, "PRelu", node.real("alpha", 0.01F)); }},
        {"LeakyRelu", "Add Mul Relu",
         [](Old node) -> Written {
             TRY_ASSIGN(const auto minus, negated(node, node.input(0)));
             return one(node.body.add(
                 "Add", {node.body.add("Relu", {node.input(0)}),
                         node.body.add("Mul", {node.body.add("Relu", minus),
                                               node.number(-node.real("alpha", 0.01F))})}));
         }},
        {"Neg", "Mul", [](Old node) { return negated(node, node.input(0)); }},
        {"Pow", "Mul", power},
        {"Reciprocal", "Div",
         [](Old node) { return one(node.body.add("Div", {node.number(1), node.input(0)})); }},
        {"Reciprocal", "Pow", [](Old node) { return withNumber(node, "Pow", -1); }},
        {"Relu", "Max",
         [](Old node) -> Written {
             if (node.body.opset() < 8)
                 return fail(ErrorCode::Refused, "Max takes a number only from opset 8");
             return withNumber(node, "Max", 0);
         }},
        {"Sigmoid", "Add Mul Tanh",
         [](Old node) -> Written {
             TRY_ASSIGN(const auto half, withNumber(node, "Mul", 0.5));
             return one(node.body.add(
                 "Add", {node.body.add("Mul", {node.body.add("Tanh", half), node.number(0.5)}),
                         node.number(0.5)}));
         }},
        {"Split", "Slice", slices},
        {"Sqrt", "Pow", [](Old node) { return withNumber(node, "Pow", 0.5); }},
        {"Squeeze", "Reshape", reshaped},
        {"Sub", "Add Mul",
         [](Old node) -> Written {
             TRY_ASSIGN(const auto minus, negated(node, node.input(1)));
             return one(node.body.add("Add", {node.input(0), minus[0]}));
         }},
        {"Tanh", "Add Mul Sigmoid",
         [](Old node) -> Written {
             TRY_ASSIGN(const auto twice, withNumber(node, "Mul", 2));
             return one(node.body.add(
                 "Add", {node.body.add("Mul", {node.body.add("Sigmoid", twice), node.number(2)}),
                         node.number(-1)}));
         }},
        {"Unsqueeze", "Reshape", reshaped},
    });
    return table;
}

} // namespace smith
