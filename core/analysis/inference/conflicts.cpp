#include "core/analysis/inference/conflicts.h"

#include "core/analysis/inference/shape_rules.h"
#include "core/base/text.h"

namespace smith {
namespace {

using Conflict = std::optional<std::string>;

bool differ(const Expr &a, const Expr &b)
{
    return a.number() && b.number() && a != b;
}

Conflict broadcastConflict(const Operation &operation)
{
    Shape common;
    for (const Operand &input : operation.inputs) {
        if (input.shape == nullptr || operation.attribute("broadcast") != nullptr)
            return std::nullopt;
        const auto next = broadcast(common, *input.shape);
        if (!next)
            return formatted("the shapes {} and {} do not broadcast", shapeText(common),
                             shapeText(*input.shape));
        common = *next;
    }
    return std::nullopt;
}

Conflict productConflict(const Operation &operation, Shape a, Shape b)
{
    const bool isGemm = operation.op == "Gemm";
    if (a.empty() || b.empty() || (isGemm && (a.size() != 2 || b.size() != 2)))
        return std::nullopt;
    const bool flipsA = operation.integer("transA", 0) != 0;
    const bool flipsB = operation.integer("transB", 0) != 0;
    if (isGemm && flipsA)
        std::ranges::reverse(a);
    if (isGemm && flipsB)
        std::ranges::reverse(b);
    const Expr &rows = b[b.size() < 2 ? 0 : b.size() - 2];
    if (differ(a.back(), rows)) {
        return formatted("cannot multiply {}{} by {}{}: the inner sizes {} and {} differ",
                         shapeText(a), flipsA ? " (after transA)" : "", shapeText(b),
                         flipsB ? " (after transB)" : "", sizeText(a.back()), sizeText(rows));
    }
    if (const Shape *bias = operation.input(2).shape;
        isGemm && bias != nullptr && !broadcast({a[0], b[1]}, *bias))
        return formatted("C is {}, which does not broadcast to the product, {}", shapeText(*bias),
                         shapeText({a[0], b[1]}));
    return std::nullopt;
}

Conflict convolutionConflict(const Operation &operation, const Shape &x, const Shape &w)
{
    if (x.size() != w.size())
        return formatted("the input {} and the weight {} differ in rank", shapeText(x),
                         shapeText(w));
    if (x.size() < 3)
        return std::nullopt;
    const bool isTransposed = operation.op == "ConvTranspose";
    const std::int64_t groups = operation.integer("group", 1);
    if (groups < 1 || w[0].number().value_or(0) % groups != 0)
        return formatted("group is {}, which does not divide the first size of the weight {}",
                         groups, shapeText(w));
    if (const Expr taken = isTransposed ? w[0] : w[1] * groups; differ(x[1], taken)) {
        return formatted("the input {} has {} channels, but the weight {} with group {} takes {}",
                         shapeText(x), sizeText(x[1]), shapeText(w), groups, sizeText(taken));
    }
    if (const onnx::AttributeProto *padding = operation.attribute("auto_pad");
        padding != nullptr && !padding->s().empty() && padding->s() != "NOTSET" &&
        operation.attribute("pads") != nullptr)
        return formatted("it has both pads and auto_pad {}; remove pads, or set auto_pad to NOTSET",
                         printable(padding->s()));
    const Shape kernel(w.begin() + 2, w.end());
    const Shape given = operation.list("kernel_shape", SIZE_MAX).value_or(kernel);
    if (!std::ranges::equal(given, kernel, std::not_fn(differ)))
        return formatted("kernel_shape is {}, but the weight {} has {}", shapeText(given),
                         shapeText(w), shapeText(kernel));
    const Shape *bias = operation.input(2).shape;
    if (const Expr made = isTransposed ? w[1] * groups : w[0];
        bias != nullptr && bias->size() == 1 && differ(bias->front(), made))
        return formatted("the bias is {}, but there are {} output channels", shapeText(*bias),
                         sizeText(made));
    return std::nullopt;
}

Conflict windowConflict(const Operation &operation, const Shape &x)
{
    for (const auto &[name, perAxis, least] : {std::tuple{"kernel_shape", 1U, 1},
                                               {"strides", 1U, 1},
                                               {"dilations", 1U, 1},
                                               {"pads", 2U, 0}}) {
        const auto list = operation.numbers(name, SIZE_MAX);
        if (!list || x.size() < 3)
            continue;
        if (list->size() != perAxis * (x.size() - 2))
            return formatted("{} has {}, but the input {} takes {}", name,
                             counted(list->size(), "item"), shapeText(x), perAxis * (x.size() - 2));
        if (std::ranges::min(*list) < least)
            return formatted("{} is {}, but each must be at least {}", name,
                             shapeText(shapeOf(*list)), least);
    }
    return std::nullopt;
}

Conflict concatConflict(const Operation &operation, const Shape &first)
{
    const auto axis = normalAxis(operation.integer("axis", 0), first.size());
    for (const Operand &part : operation.inputs) {
        bool fits = part.shape == nullptr || part.shape->size() == first.size();
        for (std::size_t index = 0; fits && part.shape != nullptr && index < first.size(); ++index)
            fits = !axis || index == *axis || !differ(first[index], (*part.shape)[index]);
        if (!fits) {
            return formatted("cannot join {} and {} along axis {}: their other sizes must be equal",
                             shapeText(first), shapeText(*part.shape),
                             operation.integer("axis", 0));
        }
    }
    return std::nullopt;
}

Conflict reshapeConflict(const Operation &operation, const Shape &input)
{
    const auto target = operation.list("shape", 1);
    if (!target)
        return std::nullopt;
    if (const std::int64_t flag = operation.integer("allowzero", 0);
        flag != 0 && flag != 1 && std::ranges::contains(*target, Expr(0)))
        return formatted("allowzero is {}, which ONNX takes for 1 and ONNX Runtime for 0", flag);
    const Expr before = productOf(input);
    const Expr after = productOf(reshaped(operation, &input, *target));
    if (!differ(before, after))
        return std::nullopt;
    return formatted("cannot reshape {}, which has {} elements, to {}", shapeText(input),
                     sizeText(before), shapeText(*target));
}

// For the operators whose second input is one number, or one for each position along an axis.
Conflict parameterConflict(const Operation &operation, const Shape &input, std::int64_t usualAxis)
{
    const Shape *parameter = operation.input(1).shape;
    const auto axis = normalAxis(operation.integer("axis", usualAxis), input.size());
    if (parameter == nullptr || parameter->size() != 1 || !axis ||
        (usualAxis == -1 && *axis + 1 != input.size()) || operation.integer("block_size", 0) != 0)
        return std::nullopt;
    const auto count = parameter->front().number();
    // Before opset 7, a slope went by the channels.
    const bool fitsChannels =
        operation.op == "PRelu" && input.size() > 1 && input[1].number() == count;
    if (count <= 1 || !input[*axis].number() || input[*axis].number() == count || fitsChannels ||
        input[*axis] == Expr(1))
        return std::nullopt;
    return formatted("its second input is {}, which does not fit axis {} of {}",
                     shapeText(*parameter), *axis, shapeText(input));
}

Conflict gatherConflict(const Operation &operation, const Shape &data)
{
    const auto axis = normalAxis(operation.integer("axis", 0), data.size());
    const auto size = axis ? data[*axis].number() : std::nullopt;
    const auto indices = operation.numbers({}, 1);
    if (!size || !indices)
        return std::nullopt;
    for (const std::int64_t index : *indices) {
        if (index < -*size || index >= *size)
            return formatted("the index {} is outside axis {} of {}", index, *axis,
                             shapeText(data));
    }
    return std::nullopt;
}

Conflict blockConflict(const Operation &operation, const Shape &input)
{
    const std::int64_t size = operation.integer("blocksize", 1);
    if (input.size() != 4 || size < 1 || size > INT32_MAX)
        return std::nullopt;
    const auto fits = [&](std::size_t axis, std::int64_t divisor) {
        return input[axis].number().value_or(0) % divisor == 0;
    };
    if (operation.op == "DepthToSpace" ? fits(1, size * size) : fits(2, size) && fits(3, size))
        return std::nullopt;
    return formatted("the input {} does not divide into blocks of {} × {}", shapeText(input), size,
                     size);
}

// No trial finds this: ONNX Runtime reads past the end of such weights.
Conflict lstmConflict(const Operation &operation, const Shape &x)
{
    const std::int64_t units = operation.integer("hidden_size", 0);
    if (units < 1 || units > INT32_MAX || x.size() != 3)
        return std::nullopt;
    const onnx::AttributeProto *direction = operation.attribute("direction");
    const std::int64_t directions =
        direction != nullptr && direction->s() == "bidirectional" ? 2 : 1;
    for (const auto &[name, slot, width] :
         {std::tuple{"W", 1U, x.back()}, {"R", 2U, Expr(units)}}) {
        const Shape needed{Expr(directions), Expr(4 * units), width};
        if (const Shape *given = operation.input(slot).shape;
            given != nullptr && !std::ranges::equal(*given, needed, std::not_fn(differ)))
            return formatted("{} is {}, but with hidden_size {} and the input {} it must be {}",
                             name, shapeText(*given), units, shapeText(x), shapeText(needed));
    }
    return std::nullopt;
}

// No trial finds this either: the bundled runtime reads past the input, and later ones refuse.
Conflict reflectionConflict(const Operation &operation, const Shape &input)
{
    const onnx::AttributeProto *mode = operation.attribute("mode");
    const auto pads = operation.numbers("pads", 1);
    Numbers all(input.size());
    std::ranges::iota(all, 0);
    const auto axes = operation.numbers({}, 3, all);
    if (mode == nullptr || mode->s() != "reflect" || !pads || !axes ||
        pads->size() != 2 * axes->size())
        return std::nullopt;
    for (const auto &[index, pad] : *pads | std::views::enumerate) {
        const auto axis =
            normalAxis((*axes)[static_cast<std::size_t>(index) % axes->size()], input.size());
        if (const auto size = axis ? input[*axis].number() : std::nullopt; size > 0 && pad >= size)
            return formatted("it reflects {} elements on axis {} of {}, but at most {} can be", pad,
                             *axis, shapeText(input), *size - 1);
    }
    return std::nullopt;
}

Conflict scaleConflict(const Operation &operation)
{
    const Contents *scales = operation.input(operation.inputs.size() == 2 ? 1 : 2).contents;
    const auto isPositive = [](const Element &scale) {
        return !std::holds_alternative<double>(scale) || std::get<double>(scale) > 0;
    };
    return scales == nullptr || std::ranges::all_of(scales->elements, isPositive)
               ? std::nullopt
               : Conflict("each scale must be more than 0");
}

} // namespace

std::optional<std::string> findShapeConflict(const Operation &operation)
{
    const OpKey op = operation.op;
    const Shape *first = operation.input(0).shape;
    if (op == "Slice" &&
        std::ranges::contains(operation.numbers("steps", 4).value_or(Numbers()), 0))
        return "a step cannot be 0";

    if ((op == "Div" || op == "Mod") &&
        std::ranges::contains(operation.numbers({}, 1).value_or(Numbers()), 0))
        return "it divides integers by 0";
    if (first == nullptr)
        return std::nullopt;
    if (op == "If" && differ(productOf(*first), Expr(1)))
        return formatted("its condition is {}, but must have one element", shapeText(*first));
    const OperatorFacts &facts = factsOf(op);
    const Shape *second = operation.input(facts.details.secondOperand).shape;
    if (facts.has(Trait::Broadcasts))
        return broadcastConflict(operation);
    if (facts.has(Trait::MultipliesMatrices) && second != nullptr)
        return productConflict(operation, *first, *second);
    if (op == "Conv" || op == "ConvTranspose" ||
        (facts.has(Trait::SlidesWindow) && !facts.has(Trait::Convolves))) {
        return windowConflict(operation, *first).or_else([&] {
            return second != nullptr ? convolutionConflict(operation, *first, *second)
                                     : std::nullopt;
        });
    }
    if (op == "LSTM")
        return lstmConflict(operation, *first);
    if (op == "Pad")
        return reflectionConflict(operation, *first);
    if (op == "Gather")
        return gatherConflict(operation, *first);
    if (op == "DepthToSpace" || op == "SpaceToDepth")
        return blockConflict(operation, *first);
    if (op == "Resize" || op == "Upsample")
        return scaleConflict(operation);
    if (op == "Concat")
        return concatConflict(operation, *first);
    if (op == "LayerNormalization" || op == "RMSNormalization" || op == "PRelu")
        return parameterConflict(operation, *first, -1);
    if (op == "QuantizeLinear" || op == "DequantizeLinear")
        return parameterConflict(operation, *first, 1);
    if (op == "Reshape")
        return reshapeConflict(operation, *first);
    if (const auto to = op == "Expand" ? operation.list({}, 1) : std::nullopt;
        to && !broadcast(*first, *to))
        return formatted("cannot expand {} to {}", shapeText(*first), shapeText(*to));
    if (const auto order = op == "Transpose" ? operation.list("perm", SIZE_MAX) : std::nullopt;
        order && order->size() != first->size())
        return formatted("perm is {}, but the input {} has {} axes", shapeText(*order),
                         shapeText(*first), first->size());
    return std::nullopt;
}

std::optional<std::string> findTypeConflict(const OperatorSchema &schema,
                                            std::span<const InferredType *const> types)
{
    for (std::size_t slot = 0; slot < types.size(); ++slot) {
        const SlotSchema *input = schema.input(slot);
        const int type = types[slot] != nullptr ? types[slot]->elementType() : 0;
        if (input == nullptr || type == 0)
            continue;
        if (!input->elementTypes.empty() && !std::ranges::contains(input->elementTypes, type)) {
            return formatted("{} is {}, but at this opset it can only be {}", input->name,
                             types[slot]->text, joined(input->elementTypes, ", ", elementTypeName));
        }
        // The first few suffice: the rest of a variadic input is like its first.
        for (std::size_t other = 0; other < std::min(slot, schema.inputs.size()); ++other) {
            if (types[other] != nullptr && !input->typeVariable.empty() &&
                types[other]->elementType() != type &&
                schema.inputs[other].typeVariable == input->typeVariable) {
                return formatted("{} is {} and {} is {}, but they must have the same element type",
                                 schema.inputs[other].name, types[other]->text,
                                 input == &schema.inputs[other] ? formatted("@{}", slot)
                                                                : input->name,
                                 types[slot]->text);
            }
        }
    }
    return std::nullopt;
}

std::string reworded(std::string_view message)
{
    for (const std::string_view tail : {"\n\n==>", "==> Context"})
        message = message.substr(0, message.find(tail));
    if (const std::size_t label = message.find("Error] ");
        message.starts_with('[') && label != std::string_view::npos)
        message.remove_prefix(label + 7);
    std::string text(trimmed(message));
    std::ranges::replace(text, '\n', ' ');
    while (text.ends_with('.'))
        text.pop_back();
    return printable(elided(text, 400));
}

} // namespace smith
