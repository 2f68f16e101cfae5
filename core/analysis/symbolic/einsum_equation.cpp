#include "core/analysis/symbolic/einsum_equation.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>

namespace smith {
namespace {

std::string withEllipsisSpelled(std::string term, std::size_t count)
{
    if (const std::size_t at = term.find("..."); at != std::string::npos) {
        std::string axes;
        for (std::size_t axis = count; axis > 0; --axis)
            axes += static_cast<char>(axis);
        term.replace(at, 3, axes);
    }
    return term;
}

} // namespace

Result<EinsumEquation>
parseEinsum(std::string equation, std::size_t operandCount,
            const std::function<Result<std::int64_t>(std::size_t slot)> &rankOf)
{
    constexpr std::int64_t mostAxes = 32;
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    EinsumEquation parsed{absl::StrSplit(equation.substr(0, arrow), ',')};
    if (parsed.operands.size() != operandCount)
        return fail(ErrorCode::Refused, "its equation does not have one term for each input");
    std::string all;
    std::size_t widest = 0;
    for (std::size_t slot = 0; std::string &term : parsed.operands) {
        if (term.contains("...")) {
            TRY_ASSIGN(const std::int64_t rank, rankOf(slot));
            const auto count = static_cast<std::size_t>(
                std::clamp<std::int64_t>(rank + 3 - std::ssize(term), 0, mostAxes));
            term = withEllipsisSpelled(term, count);
            widest = std::max(widest, count);
        }
        all += term;
        ++slot;
    }
    std::string once(std::from_range, all | std::views::filter([&](char label) {
                                          return label >= 'A' &&
                                                 std::ranges::count(all, label) == 1;
                                      }));
    std::ranges::sort(once);
    parsed.result = withEllipsisSpelled(
        arrow != std::string::npos ? equation.substr(arrow + 2) : "..." + once, widest);
    return parsed;
}

} // namespace smith
