// The order in which people expect names that hold numbers.
#pragma once

#include <algorithm>
#include <string_view>

namespace smith {

/// Compares numbers by value, so that layer 10 comes after layer 9.
inline bool isBeforeNaturally(std::string_view a, std::string_view b)
{
    const auto [left, right] = std::ranges::mismatch(a, b);
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    const auto leftDigits = std::find_if_not(left, a.end(), isDigit) - left;
    const auto rightDigits = std::find_if_not(right, b.end(), isDigit) - right;
    const bool isInNumber =
        (leftDigits > 0 && rightDigits > 0) || (left != a.begin() && isDigit(left[-1]));
    return isInNumber && leftDigits != rightDigits ? leftDigits < rightDigits : a < b;
}

} // namespace smith
