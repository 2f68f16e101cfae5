// Makes nodes of an expression.
#pragma once

#include "core/transform/basic/assign_parameter.h"
#include "core/transform/basic/expression.h"

namespace smith {

/// What the names in an expression stand for.
using ExpressionNames = std::map<std::string, ValueId>;

/// `x` is the node's first input, and `x1`, `x2` and so on are the others.
ExpressionNames namesOfInputs(const GraphIndex &index, NodeId node);

/// New nodes take the place of `node`, which goes, and the last of them gives its first output. So
/// all that read it stay as they are.
Result<> replaceByExpression(GraphEditor &editor, const EditContext &context, NodeId node,
                             const Expression &expression, const ExpressionNames &names);

} // namespace smith
