// The elements of a small tensor, as far as they are known without a run.
#pragma once

#include "core/analysis/symbolic/expr.h"
#include "core/model/tensor/tensor_values.h"

#include <variant>

namespace smith {

/// Integers and booleans are expressions. A float is a double, or an expression if it was cast
/// from a symbolic integer.
using Element = std::variant<Expr, double>;

struct Contents
{
    const ElementType *type = nullptr;
    std::vector<std::int64_t> dims;
    std::vector<Element> elements;

    /// Nothing unless the elements are integers.
    std::optional<std::vector<Expr>> integers() const;
    /// Nothing unless the elements are integers and none is symbolic.
    std::optional<std::vector<std::int64_t>> numbers() const;
};

/// Nothing if the tensor is too large, of a type without text, or unreadable.
std::optional<Contents> contentsOf(const Tensor &tensor);
/// Nothing if an element is symbolic.
std::optional<TensorValues> valuesOf(const Contents &contents);

/// The element as `type` holds it: rounded or truncated, and unknown if it does not fit.
Element convertedTo(const ElementType &type, const Element &element);

} // namespace smith
