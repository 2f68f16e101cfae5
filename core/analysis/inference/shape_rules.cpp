#include "core/analysis/inference/shape_rules.h"

#include "core/analysis/symbolic/einsum_equation.h"
#include "core/analysis/symbolic/evaluate.h"

#include <cmath>
#include <numeric>
#include <unordered_set>

namespace smith {
namespace {

using RuleResult = std::optional<Shape>;

// A list input, or as many unknowns as it is long.
RuleResult listOrUnknowns(const Operation &operation, std::string_view name, std::size_t slot)
{
    if (auto list = operation.list(name, slot))
        return list;
    const Shape *shape = operation.input(slot).shape;
    const auto length =
        shape != nullptr && shape->size() == 1 ? shape->front().number() : std::nullopt;
    if (!length || *length < 0 || *length > 32)
        return std::nullopt;
    Shape unknowns(static_cast<std::size_t>(*length));
    std::ranges::generate(unknowns, Expr::unknown);
    return unknowns;
}

// For each listed axis, in order: its position in the shape. All axes if there is no list.
std::optional<std::vector<std::size_t>> listedAxes(const Operation &operation, std::size_t slot,
                                                   std::size_t rank)
{
    Numbers all(rank);
    std::ranges::iota(all, 0);
    const auto axes = operation.numbers("axes", slot, all);
    if (!axes)
        return std::nullopt;
    std::vector<std::size_t> result;
    for (const std::int64_t axis : *axes) {
        const auto normal = normalAxis(axis, rank);
        if (!normal)
            return std::nullopt;
        result.push_back(*normal);
    }
    return result;
}

RuleResult broadcastShape(const Operation &operation)
{
    RuleResult shape = Shape();
    for (const Operand &input : operation.inputs)
        shape = shape && input.shape != nullptr ? broadcast(*shape, *input.shape) : std::nullopt;
    return operation.attribute("broadcast") == nullptr ? shape : std::nullopt;
}

RuleResult concatShape(const Operation &operation, Shape shape)
{
    const auto axis = normalAxis(operation.integer("axis", 1), shape.size());
    for (const Operand &part : std::span(operation.inputs).subspan(1)) {
        if (!axis || part.shape == nullptr || part.shape->size() != shape.size())
            return std::nullopt;
        for (std::size_t index = 0; index < shape.size(); ++index) {
            if (index == *axis)
                shape[index] = shape[index] + (*part.shape)[index];
            else if (!shape[index].isKnown())
                shape[index] = (*part.shape)[index];
        }
    }
    return shape;
}

RuleResult slicedShape(const Operation &operation, const Shape &input)
{
    Shape shape;
    for (const AxisSlice &slice : sliceAxes(operation, input).value_or(std::vector<AxisSlice>()))
        shape.push_back(slice.count);
    while (shape.size() < input.size())
        shape.push_back(Expr::unknownSize());
    return shape;
}

RuleResult splitShape(const Operation &operation, Shape shape, std::size_t output)
{
    const auto axis = normalAxis(operation.integer("axis", 0), shape.size());
    const auto sizes = operation.list("split", 1, Shape());
    if (!axis || !sizes)
        return std::nullopt;
    // If num_outputs is given, the last part may be smaller; otherwise they divide evenly.
    const auto count = static_cast<std::int64_t>(operation.outputCount);
    const bool mayBeUneven = operation.attribute("num_outputs") != nullptr;
    const Expr part = floorDivide(shape[*axis] + (mayBeUneven ? count - 1 : 0), count);
    if (output < sizes->size())
        shape[*axis] = (*sizes)[output];
    else
        shape[*axis] = mayBeUneven && output + 1 == operation.outputCount
                           ? shape[*axis] - (part * (count - 1))
                           : part;
    return shape;
}

RuleResult paddedShape(const Operation &operation, Shape shape)
{
    const auto pads = operation.list("pads", 1);
    const auto axes = listedAxes(operation, 3, shape.size());
    if (!pads || !axes || pads->size() != 2 * axes->size())
        return std::nullopt;
    for (std::size_t index = 0; index < axes->size(); ++index)
        shape[(*axes)[index]] =
            shape[(*axes)[index]] + (*pads)[index] + (*pads)[axes->size() + index];
    return shape;
}

Expr scaledSize(const Expr &size, const Element &element)
{
    // Only a power of two in the denominator is exact in floating point.
    const auto *scale = std::get_if<double>(&element);
    constexpr std::int64_t denominator = 64;
    const double numerator = scale != nullptr ? *scale * denominator : 0.5;
    if (numerator != std::floor(numerator) || numerator < 1 || numerator > 1e6)
        return Expr::unknownSize();
    const std::int64_t common = std::gcd(static_cast<std::int64_t>(numerator), denominator);
    return floorDivide(size * (static_cast<std::int64_t>(numerator) / common),
                       denominator / common);
}

RuleResult resizedShape(const Operation &operation, Shape shape)
{
    const auto axes = listedAxes(operation, SIZE_MAX, shape.size());
    const Contents *scales = operation.input(operation.inputs.size() == 2 ? 1 : 2).contents;
    const auto sizes = operation.list({}, 3);
    const onnx::AttributeProto *policy = operation.attribute("keep_aspect_ratio_policy");
    const onnx::AttributeProto *mode = operation.attribute("coordinate_transformation_mode");
    if (!axes)
        return std::nullopt;
    for (std::size_t index = 0; index < axes->size(); ++index) {
        Expr &size = shape[(*axes)[index]];
        if (sizes && sizes->size() == axes->size() &&
            (policy == nullptr || policy->s() == "stretch"))
            size = (*sizes)[index];
        else if (scales != nullptr && scales->elements.size() == axes->size() &&
                 (mode == nullptr || mode->s() != "tf_crop_and_resize"))
            size = scaledSize(size, scales->elements[index]);
        else
            size = Expr::unknownSize();
    }
    return shape;
}

RuleResult windowShape(const Operation &operation, Shape shape)
{
    const bool isTransposed = operation.op == "ConvTranspose";
    const Shape *weight = operation.input(factsOf(operation.op).details.secondOperand).shape;
    if (shape.size() < 3 || (weight != nullptr && weight->size() != shape.size()) ||
        operation.integer("ceil_mode", 0) != 0)
        return std::nullopt;
    const std::size_t count = shape.size() - 2;
    const auto listed = [&](std::string_view name, Shape fallback) {
        return operation.list(name, SIZE_MAX).value_or(std::move(fallback));
    };
    const Shape kernel = listed(
        "kernel_shape", weight != nullptr ? Shape(weight->begin() + 2, weight->end()) : Shape());
    const Shape strides = listed("strides", Shape(count, 1));
    const Shape dilations = listed("dilations", Shape(count, 1));
    const Shape extra = listed("output_padding", Shape(count, 0));
    const Shape pads = listed("pads", Shape(2 * count, 0));
    if (kernel.size() != count || strides.size() != count || dilations.size() != count ||
        extra.size() != count || pads.size() != 2 * count)
        return std::nullopt;
    const onnx::AttributeProto *padding = operation.attribute("auto_pad");
    const bool isSame = padding != nullptr && padding->s().starts_with("SAME");
    if (factsOf(operation.op).has(Trait::Convolves))
        shape[1] = weight == nullptr ? Expr::unknownSize()
                                     : (isTransposed ? (*weight)[1] * operation.integer("group", 1)
                                                     : weight->front());
    if (const auto given = operation.list("output_shape", SIZE_MAX)) {
        if (given->size() < count)
            return std::nullopt;
        std::ranges::copy(std::span(*given).last(count), shape.begin() + 2);
        return shape;
    }
    for (std::size_t axis = 0; axis < count; ++axis) {
        Expr &size = shape[axis + 2];
        const Expr reach =
            ((kernel[axis] - 1) * dilations[axis]) + 1 - pads[axis] - pads[count + axis];
        if (isTransposed)
            size =
                isSame ? Expr::unknownSize() : ((size - 1) * strides[axis]) + reach + extra[axis];
        else
            size = floorDivide(size - (isSame ? 1 : reach), strides[axis]) + 1;
    }
    return shape;
}

RuleResult shapeFromInput(const Operation &operation, const Shape &input, std::size_t output)
{
    const OpKey op = operation.op;
    if (op == "Concat")
        return concatShape(operation, input);
    if (op == "Slice")
        return slicedShape(operation, input);
    if (op == "Split")
        return splitShape(operation, input, output);
    if (op == "Pad")
        return paddedShape(operation, input);
    if (op == "Resize" || op == "Upsample")
        return resizedShape(operation, input);
    if (factsOf(op).has(Trait::SlidesWindow))
        return windowShape(operation, input);
    if (op == "Expand")
        return listOrUnknowns(operation, {}, 1).and_then([&](const Shape &to) {
            return broadcast(input, to);
        });
    if (op == "Squeeze" && operation.numbers("axes", 1) == Numbers() && numbersOf(input))
        return input | std::views::filter([](const Expr &size) { return size != Expr(1); }) |
               std::ranges::to<Shape>();
    if (op == "Flatten") {
        const std::int64_t axis = operation.integer("axis", 1);
        const std::size_t at = normalAxis(axis, input.size()).value_or(input.size());
        return Shape{productOf(std::span(input).first(at)),
                     productOf(std::span(input).subspan(at))};
    }
    if (auto repeats = op == "Tile" ? operation.list({}, 1) : std::nullopt;
        repeats && repeats->size() == input.size()) {
        std::ranges::transform(*repeats, input, repeats->begin(), std::multiplies());
        return repeats;
    }
    if (const auto count = op == "TopK" ? operation.list({}, 1) : std::nullopt;
        count && count->size() == 1 && !input.empty()) {
        Shape shape = input;
        shape[normalAxis(operation.integer("axis", -1), input.size()).value_or(0)] = count->front();
        return shape;
    }
    if (factsOf(op).has(Trait::KeepsShape))
        return input;
    return std::nullopt;
}

// Runtimes broadcast each label, where libonnx takes the first size that it meets.
RuleResult einsumShape(const Operation &einsum)
{
    const onnx::AttributeProto *text = einsum.attribute("equation");
    if (text == nullptr || std::ranges::contains(einsum.inputs, nullptr, &Operand::shape))
        return std::nullopt;
    const auto equation = parseEinsum(text->s(), einsum.inputs.size(), [&](std::size_t slot) {
        return std::ssize(*einsum.input(slot).shape);
    });
    if (!equation)
        return std::nullopt;
    std::map<char, Shape> sizes;
    for (const auto &[labels, operand] : std::views::zip(equation->operands, einsum.inputs)) {
        if (labels.size() != operand.shape->size())
            return std::nullopt;
        for (const auto &[label, size] : std::views::zip(labels, *operand.shape)) {
            const auto both = broadcast(sizes[label], {size});
            if (!both)
                return std::nullopt;
            sizes[label] = *both;
        }
    }
    Shape shape;
    for (const char label : equation->result) {
        if (!sizes.contains(label))
            return std::nullopt;
        shape.append_range(sizes[label]);
    }
    return shape;
}

// A label for each sample, and a score for each class. An SVM may score pairs of classes instead.
Shape classifierShape(const Operation &classifier, const Expr &samples, std::size_t output)
{
    int classes = 0;
    for (const onnx::AttributeProto *attribute : classifier.attributes) {
        if (attribute->name().starts_with("classlabels_"))
            classes += attribute->ints_size() + attribute->strings_size();
    }
    if (output == 0)
        return {samples};
    return {samples, classifier.op == OpKey(mlDomain, "SVMClassifier") || classes < 2
                         ? Expr::unknownSize()
                         : Expr(classes)};
}

} // namespace

bool libonnxMisjudges(const Operation &operation)
{
    const onnx::AttributeProto *padding = operation.attribute("auto_pad");
    // Older exporters put the batch and the channels into output_shape too.
    if (const onnx::AttributeProto *sizes = operation.attribute("output_shape");
        sizes != nullptr && operation.op == "ConvTranspose" &&
        operation.input(0).shape != nullptr &&
        std::cmp_equal(sizes->ints_size(), operation.input(0).shape->size()))
        return true;
    return operation.op == "Range" || // of one-element lists
           (operation.op == "Einsum" && einsumShape(operation)) ||
           (operation.op == "Squeeze" && operation.numbers("axes", 1) == Numbers()) ||
           (operation.op == "ConvTranspose" && padding != nullptr &&
            padding->s().starts_with("SAME") && operation.attribute("output_padding") != nullptr);
}

std::optional<Shape> symbolicShape(const Operation &operation, std::size_t output)
{
    const Shape *input = operation.input(0).shape;
    if (factsOf(operation.op).has(Trait::Broadcasts))
        return broadcastShape(operation);
    if (operation.op == "Reshape") {
        return listOrUnknowns(operation, "shape", 1).transform([&](const Shape &target) {
            return reshaped(operation, input, target);
        });
    }
    if (factsOf(operation.op).has(Trait::Classifies) && input != nullptr && input->size() == 2)
        return classifierShape(operation, input->front(), output);
    if (operation.op == "Einsum")
        return einsumShape(operation);
    if (operation.op == "ConstantOfShape")
        return listOrUnknowns(operation, {}, 0);
    if (operation.op == "Range")
        return Shape{rangeLength(operation)};
    return input != nullptr ? shapeFromInput(operation, *input, output) : std::nullopt;
}

} // namespace smith
