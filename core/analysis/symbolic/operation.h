// A node as the evaluator and the shape rules see it.
#pragma once

#include "core/analysis/symbolic/contents.h"
#include "core/model/operators/operator_facts.h"

namespace smith {

using Shape = std::vector<Expr>;
using Numbers = std::vector<std::int64_t>;

struct Operand
{
    bool isPresent = false;
    const Shape *shape = nullptr;       // null if the rank is unknown
    const Contents *contents = nullptr; // null if unknown
    int elementType = 0;
};

struct Operation
{
    OpKey op;
    std::vector<Operand> inputs;
    std::size_t outputCount = 1;
    std::vector<const onnx::AttributeProto *> attributes;
    const Contents *valueAttribute = nullptr; // ConstantOfShape's

    const Operand &input(std::size_t slot) const;
    const onnx::AttributeProto *attribute(std::string_view name) const;
    std::int64_t integer(std::string_view name, std::int64_t fallback) const;

    /// A list that is an attribute in old opsets and an input in new ones. `fallback` serves if
    /// it is neither; the result is nothing if it is an input of unknown value.
    std::optional<Shape> list(std::string_view name, std::size_t slot,
                              std::optional<Shape> fallback = {}) const;
    std::optional<Numbers> numbers(std::string_view name, std::size_t slot,
                                   std::optional<Numbers> fallback = {}) const;
};

/// From the front, if it is in range.
std::optional<std::size_t> normalAxis(std::int64_t axis, std::size_t rank);
std::optional<Numbers> numbersOf(std::span<const Expr> shape);
Shape shapeOf(std::span<const std::int64_t> dims);

/// What Slice takes of one axis.
struct AxisSlice
{
    Expr start;
    std::int64_t step = 1;
    Expr count;
};

/// A slice for each axis of the input; nothing if the axes or steps are not known.
std::optional<std::vector<AxisSlice>> sliceAxes(const Operation &slice, const Shape &input);

/// Reshape's result, with 0 and -1 resolved. `input` may be null.
Shape reshaped(const Operation &reshape, const Shape *input, const Shape &target);

/// Nothing if numbers conflict.
std::optional<Shape> broadcast(const Shape &a, const Shape &b);

} // namespace smith
