#include "core/analysis/symbolic/operation.h"

#include <numeric>

namespace smith {
namespace {

// A start or an end, counted from the front and held to the range from `least` to `most`.
Expr clampedIndex(const Expr &index, const Expr &size, const Expr &least, const Expr &most)
{
    // Exporters write a huge number for "to the end", and no real size reaches it.
    if (const auto number = index.number(); number && !size.number()) {
        if (*number >= INT32_MAX)
            return most;
        if (*number <= -INT32_MAX)
            return least;
    }
    if (Expr(0).isAtMost(index))
        return minimum(index, most);
    return index.isAtMost(-1) ? minimum(maximum(index + size, least), most) : Expr::unknown();
}

AxisSlice sliceOf(const Expr &size, const Expr &start, const Expr &end, std::int64_t step)
{
    const Expr first = clampedIndex(start, size, 0, step > 0 ? size : size - 1);
    const Expr last =
        step > 0 ? clampedIndex(end, size, 0, size) : clampedIndex(end, size, -1, size - 1);
    const Expr span = step > 0 ? last - first : first - last;
    const std::int64_t stride = std::abs(std::clamp<std::int64_t>(step, -INT32_MAX, INT32_MAX));
    const bool isOrdered = step > 0 ? last == size && first.isAtMost(last) : false;
    if (size == Expr(0))
        return {0, step, 0};
    return {first, step, floorDivide((isOrdered ? span : maximum(span, 0)) + (stride - 1), stride)};
}

} // namespace

const Operand &Operation::input(std::size_t slot) const
{
    static const Operand absent;
    return slot < inputs.size() ? inputs[slot] : absent;
}

const onnx::AttributeProto *Operation::attribute(std::string_view name) const
{
    const auto found = std::ranges::find(attributes, name, &onnx::AttributeProto::name);
    return name.empty() || found == attributes.end() ? nullptr : *found;
}

std::int64_t Operation::integer(std::string_view name, std::int64_t fallback) const
{
    const onnx::AttributeProto *found = attribute(name);
    return found != nullptr ? found->i() : fallback;
}

std::optional<Shape> Operation::list(std::string_view name, std::size_t slot,
                                     std::optional<Shape> fallback) const
{
    if (const onnx::AttributeProto *found = attribute(name))
        return shapeOf(found->ints());
    if (!input(slot).isPresent)
        return fallback;
    return input(slot).contents != nullptr ? input(slot).contents->integers() : std::nullopt;
}

std::optional<Numbers> Operation::numbers(std::string_view name, std::size_t slot,
                                          std::optional<Numbers> fallback) const
{
    if (attribute(name) == nullptr && !input(slot).isPresent)
        return fallback;
    return list(name, slot).and_then(numbersOf);
}

std::optional<std::size_t> normalAxis(std::int64_t axis, std::size_t rank)
{
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count)
        return std::nullopt;
    return axis < 0 ? axis + count : axis;
}

std::optional<Numbers> numbersOf(std::span<const Expr> shape)
{
    Numbers numbers;
    for (const Expr &size : shape) {
        const auto number = size.number();
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

Shape shapeOf(std::span<const std::int64_t> dims)
{
    return {dims.begin(), dims.end()};
}

std::optional<std::vector<AxisSlice>> sliceAxes(const Operation &slice, const Shape &input)
{
    const auto starts = slice.list("starts", 1);
    const auto ends = slice.list("ends", 2);
    std::optional<Numbers> leading;
    if (starts || ends)
        std::ranges::iota(leading.emplace(starts ? starts->size() : ends->size()), 0);
    const auto axes = slice.numbers("axes", 3, leading);
    const auto steps = axes ? slice.numbers("steps", 4, Numbers(axes->size(), 1)) : std::nullopt;
    if (!axes || !steps || steps->size() != axes->size() || std::ranges::contains(*steps, 0) ||
        (starts && starts->size() != axes->size()) || (ends && ends->size() != axes->size()))
        return std::nullopt;

    std::vector<AxisSlice> result;
    for (const Expr &size : input)
        result.push_back({0, 1, size});
    for (std::size_t index = 0; index < axes->size(); ++index) {
        const auto axis = normalAxis((*axes)[index], input.size());
        if (!axis)
            return std::nullopt;
        result[*axis] = starts && ends ? sliceOf(input[*axis], (*starts)[index], (*ends)[index],
                                                 (*steps)[index])
                                       : AxisSlice{Expr::unknown(), 1, Expr::unknownSize()};
    }
    return result;
}

Shape reshaped(const Operation &reshape, const Shape *input, const Shape &target)
{
    Shape result = target;
    std::optional<std::size_t> inferred;
    const bool copiesZero = reshape.integer("allowzero", 0) == 0;
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        Expr &size = result[axis];
        if (size == Expr(-1) && !inferred)
            inferred = axis;
        else if (size == Expr(0) && copiesZero)
            size = input != nullptr && axis < input->size() ? (*input)[axis] : Expr::unknownSize();
        else if (!size.lowerBound() || size.isAtMost(-1)) // it may turn out to be -1
            size = Expr::unknownSize();
    }
    if (!inferred)
        return result;
    // Equal sizes cancel first, since a product of sums does not divide back.
    Shape dividend = input != nullptr ? *input : Shape{Expr::unknownSize()};
    Shape divisor;
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        if (axis == inferred)
            continue;
        if (const auto same = std::ranges::find(dividend, result[axis]); same != dividend.end())
            dividend.erase(same);
        else
            divisor.push_back(result[axis]);
    }
    result[*inferred] = floorDivide(productOf(dividend), productOf(divisor));
    return result;
}

std::optional<Shape> broadcast(const Shape &a, const Shape &b)
{
    if (a.size() < b.size())
        return broadcast(b, a);
    Shape result = a;
    for (std::size_t index = 0; index < b.size(); ++index) {
        Expr &ours = result[a.size() - b.size() + index];
        const Expr &theirs = b[index];
        if (theirs == ours || theirs == Expr(1))
            continue;
        if (ours.number() && theirs.number() && ours != Expr(1))
            return std::nullopt;
        // Two sizes that differ leave the one that is not 1.
        if (ours == Expr(1) || theirs.number())
            ours = theirs;
        else if (!ours.number() && !theirs.isAtMost(ours))
            ours = ours.isAtMost(theirs) || (ours.isKnown() && theirs.isKnown())
                       ? maximum(ours, theirs)
                       : Expr::unknownSize();
    }
    return result;
}

} // namespace smith
