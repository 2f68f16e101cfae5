#include "core/transform/expand/expansions.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/transform/expand/formulas.h"

#include <cmath>
#include <numbers>

namespace smith {
namespace {

using Outputs = Result<std::vector<std::string>>;

std::string plus(Expansion &node, const std::string &value, const std::string &perhaps)
{
    return perhaps.empty() ? value : node.body.add("Add", {value, perhaps});
}

std::string times(Expansion &node, const std::string &value, double factor)
{
    return factor == 1 ? value : node.body.add("Mul", {value, node.number(factor)});
}

std::string gelu(Expansion &node, const std::string &x, bool usesTanh)
{
    BodyBuilder &body = node.body;
    std::string curve;
    if (usesTanh) {
        const std::string cube = body.add("Mul", {x, body.add("Mul", {x, x})});
        curve = body.add("Tanh", {times(node, plus(node, x, times(node, cube, 0.044715)),
                                        std::sqrt(2 / std::numbers::pi))});
    } else {
        curve = body.add("Erf", {body.add("Div", {x, node.number(std::numbers::sqrt2)})});
    }
    return times(node, body.add("Mul", {x, plus(node, curve, node.number(1))}), 0.5);
}

// The result, the mean, and the inverse of the deviation. Narrow floats would overflow in the
// square.
Outputs normalized(Expansion &node, const std::string &input, bool centres, std::size_t scaleSlot,
                   const std::string &bias, float usualEpsilon)
{
    BodyBuilder &body = node.body;
    std::int64_t first = node.integer("axis", -1);
    if (first >= 0) {
        TRY_ASSIGN(const std::int64_t rank, node.rankOf(0));
        first -= rank;
    }
    if (first >= 0 || first < -64)
        return fail(ErrorCode::Refused, "its axis is out of range");
    const Numbers axes(std::from_range, std::views::iota(first, 0Z));
    const bool isWide = node.type != nullptr && node.type->bits >= 32 &&
                        !node.index.pathOf(node.index.graphOf(node.id)).function;
    const ElementType &type = isWide ? *node.type : float32Type();
    const std::string x =
        isWide ? input : body.add("Cast", {input}, {{"to", std::int64_t{type.code}}});
    const std::string mean = centres ? body.withAxes("ReduceMean", x, axes) : "";
    const std::string deviation = centres ? body.add("Sub", {x, mean}) : x;
    const std::string variance =
        body.withAxes("ReduceMean", body.add("Mul", {deviation, deviation}), axes);
    const std::string root = body.add(
        "Sqrt",
        {body.add("Add", {variance, body.number(node.real("epsilon", usualEpsilon), type)})});
    const std::string unit = body.add("Div", {deviation, root});
    // The result has the scale's type, which in RMSNormalization need not be the input's.
    const int scaleType = node.known.elementType(node.index.input(node.id, scaleSlot));
    const std::string typed =
        scaleType == 0 ? node.toOwnType(unit)
                       : (scaleType == type.code
                              ? unit
                              : body.add("Cast", {unit}, {{"to", std::int64_t{scaleType}}}));
    const auto asFloat = [&](const std::string &value) {
        return value.empty() || &type == &float32Type()
                   ? value
                   : body.add("Cast", {value}, {{"to", std::int64_t{onnx::TensorProto::FLOAT}}});
    };
    return std::vector{plus(node, body.add("Mul", {typed, node.input(scaleSlot)}), bias),
                       asFloat(mean), asFloat(body.add("Reciprocal", {root}))};
}

Outputs expandRmsNorm(Expansion &node)
{
    TRY_ASSIGN(const auto outputs, normalized(node, node.input(0), false, 1, "", 1e-5F));
    return std::vector{outputs[0], outputs[2]};
}

Outputs expandSkipNorm(Expansion &node)
{
    const bool centres = node.node().op() == "SkipLayerNormalization";
    const std::string sum =
        plus(node, plus(node, node.input(0), node.input(1)), node.input(centres ? 4 : 3));
    TRY_ASSIGN(auto outputs,
               normalized(node, sum, centres, 2, centres ? node.input(3) : "", 1e-12F));
    outputs.push_back(sum);
    return outputs;
}

// The standard's body overflows from 710 on, since it does not take the maximum out first.
Outputs expandLogSumExp(Expansion &node)
{
    if (node.type == nullptr || node.type->kind != ElementType::Kind::Float)
        return fail(ErrorCode::Refused, "its input is not known to be of a floating-point type");
    BodyBuilder &body = node.body;
    const auto axes = attributeAs<Numbers>(node.node(), "axes");
    const auto reduced = [&](std::string_view op, const std::string &value, std::int64_t keeps) {
        BodyBuilder::Attributes attributes{{"keepdims", keeps}};
        if (node.integer("noop_with_empty_axes", 0) != 0)
            attributes.emplace_back("noop_with_empty_axes", std::int64_t{1});
        return axes ? body.withAxes(op, value, *axes, attributes)
                    : body.add(op,
                               node.input(1).empty() ? std::vector{value}
                                                     : std::vector{value, node.input(1)},
                               attributes);
    };
    // An infinite maximum would be subtracted from itself.
    const double largest = largestFinite(*node.type);
    const std::string peak = body.add(
        "Max", {body.add("Min", {reduced("ReduceMax", node.input(0), 1), node.number(largest)}),
                node.number(-largest)});
    const std::int64_t keeps = node.integer("keepdims", 1);
    const std::string sum =
        reduced("ReduceSum", body.add("Exp", {body.add("Sub", {node.input(0), peak})}), keeps);
    return std::vector{
        plus(node, body.add("Log", {sum}), keeps != 0 ? peak : reduced("ReduceMax", peak, 0))};
}

// The standard's body takes the variance as a difference of squares, which far from 0 is noise.
Outputs expandMeanVariance(Expansion &node)
{
    BodyBuilder &body = node.body;
    const Numbers axes = attributeAs<Numbers>(node.node(), "axes").value_or(Numbers{0, 2, 3});
    const std::string deviation =
        body.add("Sub", {node.input(0), body.withAxes("ReduceMean", node.input(0), axes)});
    const std::string root = body.add(
        "Sqrt", {body.withAxes("ReduceMean", body.add("Mul", {deviation, deviation}), axes)});
    return std::vector{body.add("Div", {deviation, plus(node, root, node.number(1e-9))})};
}

// The standard's body divides by 0 where all values are 0.
Outputs expandDynamicQuantization(Expansion &node)
{
    BodyBuilder &body = node.body;
    const std::string zero = node.number(0);
    const auto bound = [&](std::string_view reduction, std::string_view withZero) {
        return body.add(
            withZero,
            {body.add(reduction, {node.input(0)}, {{"keepdims", std::int64_t{0}}}), zero});
    };
    const std::string least = bound("ReduceMin", "Min");
    const std::string range = body.add("Sub", {bound("ReduceMax", "Max"), least});
    const std::string scale =
        body.add("Where", {body.add("Greater", {range, zero}),
                           body.add("Div", {range, node.number(255)}), node.number(1)});
    const std::string point =
        body.add("Cast", {body.add("Round", {body.add("Div", {body.add("Neg", {least}), scale})})},
                 {{"to", std::int64_t{onnx::TensorProto::UINT8}}});
    return std::vector{body.add("QuantizeLinear", {node.input(0), scale, point}), scale, point};
}

Outputs expandGemm(Expansion &node)
{
    const auto isWhole = [&](std::string_view factor) {
        return node.real(factor, 1) == std::trunc(node.real(factor, 1));
    };
    if (node.type != nullptr && node.type->isInteger() && !(isWhole("alpha") && isWhole("beta")))
        return fail(ErrorCode::Refused, "it multiplies integers by a fraction");

    const auto operand = [&](std::size_t slot, std::string_view flag) {
        return node.integer(flag, 0) == 0
                   ? node.input(slot)
                   : node.body.add("Transpose", {node.input(slot)}, {{"perm", Numbers{1, 0}}});
    };
    const std::string product =
        times(node, node.body.add("MatMul", {operand(0, "transA"), operand(1, "transB")}),
              node.real("alpha", 1));
    const double beta = node.real("beta", 1);
    return std::vector{node.input(2).empty() || beta == 0
                           ? product
                           : plus(node, product, times(node, node.input(2), beta))};
}

Outputs expandSum(Expansion &node)
{
    std::string sum = node.input(0);
    for (const std::string &input : node.inputs | std::views::drop(1))
        sum = plus(node, sum, input);
    return std::vector{
        node.node().is("Mean")
            ? node.body.add("Div", {sum, node.number(static_cast<double>(node.inputs.size()))})
            : sum};
}

Outputs expandTrilu(Expansion &node)
{
    TRY_ASSIGN(const std::int64_t rank, node.rankOf(0));
    BodyBuilder &body = node.body;
    const std::string shape = body.add("Shape", {node.input(0)});
    const auto whole = [&](std::int64_t value) {
        return body.number(static_cast<double>(value), int64Type());
    };
    const auto positions = [&](std::int64_t axis) {
        return body.add("Range", {whole(0), body.add("Gather", {shape, whole(axis)}), whole(1)});
    };
    const std::string diagonal =
        plus(node, body.withAxes("Unsqueeze", positions(rank - 2), {1}), node.input(1));
    const std::string isCut = body.add(node.integer("upper", 1) != 0 ? "Less" : "Greater",
                                       {positions(rank - 1), diagonal});
    if (node.type != nullptr && node.type->kind == ElementType::Kind::Bool)
        return std::vector{body.add("And", {body.add("Not", {isCut}), node.input(0)})};
    return std::vector{body.add("Where", {isCut, node.number(0), node.input(0)})};
}

} // namespace

Result<std::int64_t> Expansion::rankOf(std::size_t slot) const
{
    if (const auto rank = known.rank(index.input(id, slot)))
        return static_cast<std::int64_t>(*rank);
    return fail(ErrorCode::Refused, "that takes the rank of {}, which is not known",
                inQuotes(node().input(slot)));
}

std::string Expansion::toOwnType(const std::string &value)
{
    constexpr int firstOpsetWithCastLike = 15;
    if (type != nullptr &&
        (!index.pathOf(index.graphOf(id)).function || body.opset() < firstOpsetWithCastLike))
        return body.add("Cast", {value}, {{"to", std::int64_t{type->code}}});
    return body.add("CastLike", {value, input(0)});
}

std::string Expansion::number(double value)
{
    return type != nullptr && !index.pathOf(index.graphOf(id)).function
               ? body.number(value, *type)
               : toOwnType(body.number(value, float32Type()));
}

ExpansionRule ownExpansion(OpKey op)
{
    static const RuleTable<ExpansionFunction *> rules{
        {"Attention", expandAttention},
        {"DynamicQuantizeLinear", expandDynamicQuantization},
        {"Einsum", expandEinsum},
        {"Gelu",
         [](Expansion &node) -> Outputs {
             return std::vector{
                 gelu(node, node.input(0),
                      attributeAs<std::string>(node.node(), "approximate") == "tanh")};
         }},
        {"Gemm", expandGemm},
        {"LayerNormalization",
         [](Expansion &node) {
             return normalized(node, node.input(0), true, 1, node.input(2), 1e-5F);
         }},
        {"Mean", expandSum},
        {"MeanVarianceNormalization", expandMeanVariance},
        {"RMSNormalization", expandRmsNorm},
        {"ReduceLogSumExp", expandLogSumExp},
        {"SimplifiedLayerNormalization", expandRmsNorm},

        {"Sum", expandSum},
        {"Trilu", expandTrilu},
        {{microsoftDomain, "BiasGelu"},
         [](Expansion &node) -> Outputs {
             return std::vector{gelu(node, plus(node, node.input(0), node.input(1)), false)};
         }},
        {{microsoftDomain, "FastGelu"},
         [](Expansion &node) -> Outputs {
             return std::vector{gelu(node, plus(node, node.input(0), node.input(1)), true)};
         }},
        {{microsoftDomain, "Gelu"},
         [](Expansion &node) -> Outputs { return std::vector{gelu(node, node.input(0), false)}; }},
        {{microsoftDomain, "SkipLayerNormalization"}, expandSkipNorm},
        {{microsoftDomain, "SkipSimplifiedLayerNormalization"}, expandSkipNorm},
    };
    if (const auto *rule = rules.find(op))
        return *rule;
    static const std::vector<Formula> formulas = loadFormulas(":/expansions.onnxtxt");
    const auto formula = std::ranges::find(formulas, op, &Formula::op);
    return formula != formulas.end() ? std::bind_front(&Formula::write, *formula) : ExpansionRule();
}

} // namespace smith
