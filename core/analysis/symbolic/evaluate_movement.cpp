// Operators that make or move elements without computing on them.
#include "core/analysis/symbolic/evaluate.h"

#include <QtNumeric>

#include <numeric>
#include <unordered_map>

namespace smith {
namespace {

using Evaluated = std::optional<Contents>;

const Contents &dataOf(const Operation &operation)
{
    return *operation.input(0).contents;
}

Evaluated withDims(const Operation &operation, const std::optional<Numbers> &dims)
{
    const Contents &data = dataOf(operation);
    if (!dims || elementCount(*dims) != data.elements.size())
        return std::nullopt;
    return Contents{data.type, *dims, data.elements};
}

Evaluated evaluateShape(const Operation &operation)
{
    const Shape &shape = *operation.input(0).shape;
    const auto rank = std::ssize(shape);
    const auto bound = [&](std::int64_t axis) {
        return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
    };
    const std::int64_t start = bound(operation.integer("start", 0));
    const std::int64_t end = std::max(start, bound(operation.integer("end", rank)));
    return Contents{&int64Type(), {end - start}, {shape.begin() + start, shape.begin() + end}};
}

Evaluated evaluateSqueeze(const Operation &operation)
{
    const Numbers &dims = dataOf(operation).dims;
    const auto axes = operation.numbers("axes", 1, Numbers{});
    if (!axes)
        return std::nullopt;
    Numbers kept;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const auto isThis = [&](std::int64_t other) {
            return normalAxis(other, dims.size()) == axis;
        };
        if (axes->empty() ? dims[axis] != 1 : std::ranges::none_of(*axes, isThis))
            kept.push_back(dims[axis]);
    }
    return withDims(operation, kept);
}

Evaluated evaluateUnsqueeze(const Operation &operation)
{
    Numbers dims = dataOf(operation).dims;
    const auto axes = operation.numbers("axes", 1);
    if (!axes || axes->size() > 32)
        return std::nullopt;
    const std::size_t rank = dims.size() + axes->size();
    for (std::size_t axis = 0; axis < rank && axis <= dims.size(); ++axis) {
        if (std::ranges::any_of(
                *axes, [&](std::int64_t other) { return normalAxis(other, rank) == axis; }))
            dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), 1);
    }
    return dims.size() == rank ? withDims(operation, dims) : std::nullopt;
}

Evaluated evaluateReshape(const Operation &operation)
{
    const auto target = operation.list("shape", 1);
    return target ? withDims(operation,
                             numbersOf(reshaped(operation, operation.input(0).shape, *target)))
                  : std::nullopt;
}

Evaluated evaluateGather(const Operation &operation)
{
    const Contents &data = dataOf(operation);
    const auto axis = normalAxis(operation.integer("axis", 0), data.dims.size());
    const auto picks = operation.numbers({}, 1);
    if (!axis || !picks)
        return std::nullopt;
    const Contents &indices = *operation.input(1).contents;
    const std::int64_t size = data.dims[*axis];
    if (std::ranges::any_of(*picks,
                            [&](std::int64_t pick) { return pick < -size || pick >= size; }))
        return std::nullopt;
    const auto first = static_cast<std::ptrdiff_t>(*axis);
    Numbers dims = data.dims;
    dims.insert_range(dims.erase(dims.begin() + first), indices.dims);
    return generate(*data.type, dims, [&](Numbers index) {
        const auto from = index.begin() + first;
        const auto to = from + std::ssize(indices.dims);
        const std::int64_t pick =
            std::get<Expr>(elementAt(indices, {from, to})).number().value_or(0);
        index.insert(index.erase(from, to), pick < 0 ? pick + size : pick);
        return elementAt(data, index);
    });
}

Evaluated evaluateSlice(const Operation &operation)
{
    const auto slices = sliceAxes(operation, *operation.input(0).shape);
    Numbers dims;
    for (const AxisSlice &slice : slices.value_or(std::vector<AxisSlice>()))
        dims.push_back(slice.start.number() ? slice.count.number().value_or(-1) : -1);
    if (!slices)
        return std::nullopt;
    return generate(*dataOf(operation).type, dims, [&](Numbers index) {
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            index[axis] =
                (*slices)[axis].start.number().value_or(0) + (index[axis] * (*slices)[axis].step);
        return elementAt(dataOf(operation), index);
    });
}

Evaluated evaluateConcat(const Operation &operation)
{
    Numbers dims = dataOf(operation).dims;
    const auto axis = normalAxis(operation.integer("axis", 0), dims.size());
    if (!axis)
        return std::nullopt;
    std::int64_t total = 0;
    for (const Operand &part : operation.inputs) {
        if (!part.isPresent || part.contents->dims.size() != dims.size() ||
            part.contents->type != dataOf(operation).type)
            return std::nullopt;
        dims[*axis] = part.contents->dims[*axis];
        if (dims != part.contents->dims || qAddOverflow(total, dims[*axis], &total))
            return std::nullopt;
    }
    dims[*axis] = total;
    return generate(*dataOf(operation).type, dims, [&](Numbers index) {
        auto part = operation.inputs.begin();
        for (; index[*axis] >= part->contents->dims[*axis]; ++part)
            index[*axis] -= part->contents->dims[*axis];
        return elementAt(*part->contents, index);
    });
}

Evaluated evaluateTranspose(const Operation &operation)
{
    const Contents &data = dataOf(operation);
    Numbers reversed(data.dims.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    const Numbers order = operation.numbers("perm", SIZE_MAX).value_or(reversed);
    if (!std::ranges::is_permutation(order, reversed))
        return std::nullopt;
    Numbers dims;
    for (const std::int64_t axis : order)
        dims.push_back(data.dims[static_cast<std::size_t>(axis)]);
    return generate(*data.type, dims, [&](const Numbers &index) {
        Numbers source(index.size());
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            source[static_cast<std::size_t>(order[axis])] = index[axis];
        return elementAt(data, source);
    });
}

// Reading an element wraps around, which is both broadcasting and tiling.
Evaluated evaluateExpandOrTile(const Operation &operation)
{
    auto shape = operation.list({}, 1);
    const Shape &input = *operation.input(0).shape;
    if (shape && operation.op == "Expand")
        shape = broadcast(input, *shape);
    else if (shape && shape->size() == input.size())
        std::ranges::transform(*shape, input, shape->begin(), std::multiplies());
    else
        return std::nullopt;
    return shape.and_then(numbersOf).and_then([&](const Numbers &dims) {
        return generate(*dataOf(operation).type, dims,
                        [&](const Numbers &index) { return elementAt(dataOf(operation), index); });
    });
}

Evaluated evaluateConstantOfShape(const Operation &operation)
{
    const Contents zero{&float32Type(), {1}, {0.0}};
    const Contents *value =
        operation.attribute("value") != nullptr ? operation.valueAttribute : &zero;
    const auto dims = dataOf(operation).numbers();
    if (!dims || value == nullptr || value->elements.size() != 1)
        return std::nullopt;
    return generate(*value->type, *dims, [&](const Numbers &) { return value->elements.front(); });
}

} // namespace

Evaluator movementEvaluator(OpKey op)
{
    static const RuleTable<Evaluator> evaluators{
        {"Concat", evaluateConcat},
        {"ConstantOfShape", evaluateConstantOfShape},
        {"Expand", evaluateExpandOrTile},
        {"Gather", evaluateGather},
        {"Identity", [](const Operation &operation) -> Evaluated { return dataOf(operation); }},
        {"Reshape", evaluateReshape},
        {"Shape", evaluateShape},
        {"Size",
         [](const Operation &operation) -> Evaluated {
             return Contents{&int64Type(), {}, {productOf(*operation.input(0).shape)}};
         }},
        {"Slice", evaluateSlice},
        {"Squeeze", evaluateSqueeze},
        {"Tile", evaluateExpandOrTile},
        {"Transpose", evaluateTranspose},
        {"Unsqueeze", evaluateUnsqueeze},
    };
    const Evaluator *found = evaluators.find(op);
    return found != nullptr ? *found : nullptr;
}

} // namespace smith
