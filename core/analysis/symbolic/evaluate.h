// Evaluates the small arithmetic that exporters emit around shapes, keeping symbolic sizes through
// it. Its work is bounded and it trusts nothing, so it also runs outside the worker.
#pragma once

#include "core/analysis/symbolic/operation.h"

namespace smith {

bool canEvaluate(OpKey op);

/// The first output. Nothing if an operand is unknown, invalid or too large.
std::optional<Contents> evaluate(const Operation &operation);

/// The number of elements that Range gives.
Expr rangeLength(const Operation &range);

/// The two families of operators, which `evaluate` chooses between.
using Evaluator = std::optional<Contents> (*)(const Operation &);
Evaluator arithmeticEvaluator(OpKey op);
Evaluator movementEvaluator(OpKey op);

/// A tensor of `dims`, whose element at each index is `elementAt(index)`. Nothing if too large.
std::optional<Contents> generate(const ElementType &type, const Numbers &dims,
                                 const std::function<Element(const Numbers &)> &elementAt);
/// The element at `index`, which may have more axes: the tensor broadcasts.
const Element &elementAt(const Contents &contents, const Numbers &index);

} // namespace smith
