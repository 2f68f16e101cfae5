#include "core/transform/expand/substitutes.h"

#include "core/transform/expand/formulas.h"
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

Written asReshape(Expansion &node)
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
    static const std::vector<Substitute> table = [] {
        // The substitutes here depend on shapes or constants, which a formula cannot ask for.
        std::vector<Substitute> all{
            {"BatchNormalization", {"Add", "Mul"}, batchNorm},
            {"Flatten", {"Reshape"}, asReshape},
            {"Gather", {"Slice", "Squeeze"}, sliceAtIndex},
            {"Gather", {"Reshape", "Slice"}, sliceAtIndex},
            {"GlobalAveragePool", {"AveragePool"}, std::bind_back(pooledWhole, "AveragePool")},
            {"GlobalAveragePool", {"ReduceMean"}, std::bind_back(reducedOverPicture, "ReduceMean")},
            {"GlobalMaxPool", {"MaxPool"}, std::bind_back(pooledWhole, "MaxPool")},
            {"GlobalMaxPool", {"ReduceMax"}, std::bind_back(reducedOverPicture, "ReduceMax")},
            {"Pow", {"Mul"}, power},
            {"Split", {"Slice"}, slices},
            {"Squeeze", {"Reshape"}, asReshape},
            {"Unsqueeze", {"Reshape"}, asReshape}};
        for (const Formula &formula : loadFormulas(":/substitutes.onnxtxt"))
            all.push_back({formula.op().name, formula.needs(), [formula](Expansion &node) {
                               return requireFloat(node).and_then(
                                   [&] { return formula.write(node); });
                           }});
        return all;
    }();
    return table;
}

} // namespace smith
