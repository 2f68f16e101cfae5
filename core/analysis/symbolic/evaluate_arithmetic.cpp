// Operators that compute on elements. An element that cannot be known becomes an unknown, and
// does not spoil its neighbours.
#include "core/analysis/symbolic/evaluate.h"

#include <cmath>
#include <unordered_map>

namespace smith {
namespace {

using Computed = std::optional<Contents>;

// What an operator does to two integers, and to two floats. Unary ones ignore the second.
struct ElementRule
{
    std::size_t arity; // 0 for any number
    Expr (*onIntegers)(const Expr &, const Expr &);
    double (*onReals)(double, double);
    bool givesBool = false;
};

Expr provenOrUnknown(bool isTrue, bool isFalse)
{
    return isTrue || isFalse ? Expr(isTrue ? 1 : 0) : Expr::unknown();
}

// A model that compares a size, such as the length of its past, expects that it can be 0.
Expr isLess(const Expr &left, const Expr &right)
{
    const Expr a = left.allowingEmptyInputs();
    const Expr b = right.allowingEmptyInputs();
    return provenOrUnknown(
        a != b && (a.number() && b.number() ? a.isAtMost(b) : (a + 1).isAtMost(b)), b.isAtMost(a));
}

Expr isEqual(const Expr &a, const Expr &b)
{
    return provenOrUnknown(a == b, isLess(a, b) == Expr(1) || isLess(b, a) == Expr(1));
}

// ONNX rounds an integer quotient towards zero.
Expr truncatedQuotient(const Expr &a, const Expr &b)
{
    if (b.isAtMost(-1) && b != Expr(INT64_MIN))
        return truncatedQuotient(a, b * -1) * -1;
    if (Expr(0).isAtMost(a))
        return floorDivide(a, b);
    return a.isAtMost(0) ? floorDivide(a * -1, b) * -1 : Expr::unknown();
}

Expr powerOf(const Expr &base, const Expr &exponent)
{
    const std::int64_t count = exponent.number().value_or(-1);
    return count >= 0 && count < 64 ? productOf(Shape(static_cast<std::size_t>(count), base))
                                    : Expr::unknown();
}

const ElementRule *elementRule(OpKey op)
{
    using E = const Expr &;
    const auto none = [](E, E) { return Expr::unknown(); };
    // An unknown float need not be whole.
    const auto same = [](E a, E) { return a.isKnown() ? a : Expr::unknown(); };
    // clang-format off
    static const RuleTable<ElementRule> rules{
        {"Add", {2, [](E a, E b) { return a + b; }, [](double a, double b) { return a + b; }}},
        {"Sum", {0, [](E a, E b) { return a + b; }, [](double a, double b) { return a + b; }}},
        {"Sub", {2, [](E a, E b) { return a - b; }, [](double a, double b) { return a - b; }}},
        {"Mul", {2, [](E a, E b) { return a * b; }, [](double a, double b) { return a * b; }}},
        {"Div", {2, truncatedQuotient, [](double a, double b) { return a / b; }}},
        // If no operand is negative, both kinds of remainder agree.
        {"Mod", {2, [](E a, E b) { return Expr(0).isAtMost(a) ? a - (b * floorDivide(a, b)) : Expr::unknown(); },
                 [](double a, double b) { return std::fmod(a, b); }}},
        {"Pow", {2, powerOf, [](double a, double b) { return std::pow(a, b); }}},
        {"Min", {0, [](E a, E b) { return minimum(a.allowingEmptyInputs(), b.allowingEmptyInputs()); }, [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }}},
        {"Max", {0, [](E a, E b) { return maximum(a.allowingEmptyInputs(), b.allowingEmptyInputs()); }, [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }}},
        {"Neg", {1, [](E a, E) { return a * -1; }, [](double a, double) { return -a; }}},
        {"Abs", {1, [](E a, E) { return maximum(a, a * -1); }, [](double a, double) { return std::abs(a); }}},
        {"Floor", {1, same, [](double a, double) { return std::floor(a); }}},
        {"Ceil", {1, same, [](double a, double) { return std::ceil(a); }}},
        {"Sqrt", {1, none, [](double a, double) { return std::sqrt(a); }}},
        {"Reciprocal", {1, none, [](double a, double) { return 1 / a; }}},
        {"Equal", {2, isEqual, [](double a, double b) { return a == b ? 1.0 : 0.0; }, true}},
        {"Less", {2, isLess, [](double a, double b) { return a < b ? 1.0 : 0.0; }, true}},
        {"Greater", {2, [](E a, E b) { return isLess(b, a); }, [](double a, double b) { return a > b ? 1.0 : 0.0; }, true}},
        {"LessOrEqual", {2, [](E a, E b) { return 1 - isLess(b, a); }, [](double a, double b) { return a <= b ? 1.0 : 0.0; }, true}},
        {"GreaterOrEqual", {2, [](E a, E b) { return 1 - isLess(a, b); }, [](double a, double b) { return a >= b ? 1.0 : 0.0; }, true}},
        {"Not", {1, [](E a, E) { return 1 - a; }, nullptr, true}},
        {"And", {2, [](E a, E b) { return a * b; }, nullptr, true}},
        {"Or", {2, [](E a, E b) { return a + b - (a * b); }, nullptr, true}},
    };
    // clang-format on
    return rules.find(op);
}

Element combined(const ElementRule &rule, const ElementType &type, const Element &a,
                 const Element &b)
{
    const auto *left = std::get_if<double>(&a);
    const auto *right = std::get_if<double>(&b);
    if (left != nullptr && right != nullptr && rule.onReals != nullptr)
        return rule.onReals(*left, *right);
    // A symbolic float is a whole number, which only rounding leaves one.
    if (left != nullptr || right != nullptr ||
        (type.kind == ElementType::Kind::Float && rule.arity != 1))
        return Expr::unknown();
    return rule.onIntegers(std::get<Expr>(a), std::get<Expr>(b));
}

std::optional<Numbers> commonDims(const Operation &operation)
{
    std::optional<Shape> shape = Shape();
    for (const Operand &input : operation.inputs)
        shape = shape && input.isPresent ? broadcast(*shape, *input.shape) : std::nullopt;
    // Before opset 7, an axis changed how operands line up.
    return operation.attribute("axis") == nullptr ? shape.and_then(numbersOf) : std::nullopt;
}

Computed evaluateElementwise(const Operation &operation)
{
    const ElementRule &rule = *elementRule(operation.op);
    const auto dims = commonDims(operation);
    if (!dims || (rule.arity != 0 && rule.arity != operation.inputs.size()))
        return std::nullopt;
    const ElementType &type = *operation.input(0).contents->type;
    const ElementType &resultType =
        rule.givesBool ? *findElementType(onnx::TensorProto::BOOL) : type;
    return generate(resultType, *dims, [&](const Numbers &index) {
        Element result = elementAt(*operation.input(0).contents, index);
        if (rule.arity == 1)
            result = combined(rule, type, result, result);
        for (const Operand &input : std::span(operation.inputs).subspan(1))
            result = combined(rule, type, result, elementAt(*input.contents, index));
        return convertedTo(resultType, result);
    });
}

Computed evaluateWhere(const Operation &operation)
{
    const auto dims = commonDims(operation);
    if (!dims || operation.inputs.size() != 3 ||
        operation.input(1).contents->type != operation.input(2).contents->type)
        return std::nullopt;
    return generate(*operation.input(1).contents->type, *dims,
                    [&](const Numbers &index) -> Element {
                        const Element &condition = elementAt(*operation.input(0).contents, index);
                        const Element &yes = elementAt(*operation.input(1).contents, index);
                        const Element &no = elementAt(*operation.input(2).contents, index);
                        if (condition == Element(Expr(1)) || yes == no)
                            return yes;
                        return condition == Element(Expr(0)) ? no : Expr::unknown();
                    });
}

Computed evaluateCast(const Operation &operation)
{
    const Contents *like = operation.input(1).contents;
    const ElementType *type =
        like != nullptr ? like->type : findElementType(operation.integer("to", 0));
    if (type == nullptr || !type->isOrdinary())
        return std::nullopt;
    Contents result = *operation.input(0).contents;
    result.type = type;
    for (Element &element : result.elements)
        element = convertedTo(*type, element);
    return result;
}

// Only a list is reduced here, since that is what a shape is.
Computed evaluateReduction(const Operation &operation)
{
    const Contents &data = *operation.input(0).contents;
    const std::string_view op = operation.op.name.substr(std::string_view("Reduce").size());
    if (data.dims.size() != 1 || data.elements.empty() ||
        operation.integer("noop_with_empty_axes", 0) != 0)
        return std::nullopt;
    const ElementRule &rule = *elementRule({"", op == "Prod" ? "Mul" : op});
    Element result = data.elements.front();
    for (const Element &element : std::span(data.elements).subspan(1))
        result = combined(rule, *data.type, result, element);
    return Contents{data.type,
                    Numbers(operation.integer("keepdims", 1) != 0 ? 1 : 0, 1),
                    {convertedTo(*data.type, result)}};
}

Computed evaluateRange(const Operation &operation)
{
    const auto count = rangeLength(operation).number();
    if (!count)
        return std::nullopt;
    const ElementType &type = *operation.input(0).contents->type;
    const Element &start = operation.input(0).contents->elements.front();
    const Element &delta = operation.input(2).contents->elements.front();
    return generate(type, {*count}, [&](const Numbers &index) {
        const Element offset =
            combined(*elementRule("Mul"), type, convertedTo(type, Expr(index[0])), delta);
        return convertedTo(type, combined(*elementRule("Add"), type, start, offset));
    });
}

} // namespace

Expr rangeLength(const Operation &range)
{
    std::array<Expr, 3> integers;
    std::array<double, 3> reals{};
    std::size_t realCount = 0;
    for (std::size_t slot = 0; slot < 3; ++slot) {
        const Contents *contents = range.input(slot).contents;
        if (contents == nullptr || contents->elements.size() != 1)
            return Expr::unknownSize();
        const auto *real = std::get_if<double>(&contents->elements.front());
        realCount += real != nullptr ? 1 : 0;
        reals[slot] = real != nullptr ? *real : 0;
        integers[slot] = reals[slot] == std::floor(reals[slot])
                             ? std::get<Expr>(convertedTo(int64Type(), contents->elements.front()))
                             : Expr::unknown();
    }
    if (realCount == 3) {
        const Element span = convertedTo(*range.input(0).contents->type, reals[1] - reals[0]);
        const double count = std::max(std::ceil(std::get<double>(span) / reals[2]), 0.0);
        return count < 0x1p53 ? Expr(static_cast<std::int64_t>(count)) : Expr::unknownSize();
    }
    const Expr sign = integers[2].isAtMost(-1) ? -1 : 1;
    const Expr stride = integers[2] * sign;
    if (!Expr(1).isAtMost(stride))
        return Expr::unknownSize();
    return floorDivide(maximum((integers[1] - integers[0]) * sign, 0) + stride - 1, stride);
}

Evaluator arithmeticEvaluator(OpKey op)
{
    if (elementRule(op) != nullptr)
        return evaluateElementwise;
    if (op == "Cast" || op == "CastLike")
        return evaluateCast;
    if (op == "ReduceProd" || op == "ReduceSum" || op == "ReduceMin" || op == "ReduceMax")
        return evaluateReduction;
    if (op == "Range")
        return evaluateRange;
    return op == "Where" ? evaluateWhere : nullptr;
}

} // namespace smith
