// Arithmetic as people type it, such as `x * Clip(x + 3, 0, 6) / 6`.
#pragma once

#include "core/base/result.h"

#include <string>
#include <vector>

namespace smith {

struct Expression
{
    enum class Kind : std::uint8_t {
        Name,
        Number,
        List,
        Call, // also of the operator that a sign stands for
    };

    Kind kind = Kind::Name;
    /// The name, the numbers as text, or the operator.
    std::string text;
    std::vector<Expression> arguments;
    /// Names and values as they were typed, as in `axis=1`.
    std::vector<std::pair<std::string, std::string>> parameters;
};

/// Arithmetic on numbers alone is done here. An error gives the column.
Result<Expression> parseExpression(std::string_view text);
/// False for what could be the name of an operator.
bool looksLikeExpression(std::string_view text);

/// For an edit that takes an expression in place of an operator. Nothing if it has an operator.
Result<std::optional<Expression>> expressionIn(const auto &edit)
{
    if (!edit.has_expression() && !looksLikeExpression(edit.op()))
        return std::nullopt;
    if (!edit.assignment().empty())
        return fail(ErrorCode::Usage,
                    "an expression has its parameters in its calls, as in Softmax(x, axis=1)");
    return parseExpression(edit.has_expression() ? edit.expression() : edit.op());
}

} // namespace smith
