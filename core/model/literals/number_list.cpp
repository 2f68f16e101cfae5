#include "core/model/literals/number_list.h"

#include "core/base/text.h"

#include <algorithm>
#include <ranges>

namespace smith {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isBlank(char c)
{
    return c == ' ' || c == '\n';
}

struct ListItem
{
    std::string_view text;
    std::string_view gap; // what separates it from the next
};

// `x` separates only between numbers, so that INT64_MAX stays whole.
bool isTimesSign(std::string_view text, std::size_t at)
{
    if ((text[at] != 'x' && text[at] != 'X') || at == 0 || at + 1 == text.size())
        return false;
    const char before = text[at - 1];
    const char after = text[at + 1];
    const bool startsHex =
        before == '0' && (at == 1 || std::string_view(" \n,;+-").contains(text[at - 2]));
    return !startsHex && (isDigit(before) || before == ' ') &&
           (isDigit(after) || after == '-' || after == ' ');
}

Result<std::vector<ListItem>> splitItems(const TypedText &typed, std::string_view text,
                                         bool allowTimes)
{
    const auto isMark = [&](std::size_t at) {
        return text[at] == ',' || text[at] == ';' || (allowTimes && isTimesSign(text, at));
    };
    std::vector<ListItem> items;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t start = at;
        while (at < text.size() && !isBlank(text[at]) && !isMark(at))
            ++at;
        if (at == start)
            return failAt(typed.placeOf(text.substr(at, 1)), "item {} is empty", items.size() + 1);
        const std::size_t end = at;
        for (bool marked = false;
             at < text.size() && (isBlank(text[at]) || (!marked && isMark(at))); ++at)
            marked = marked || !isBlank(text[at]);
        items.push_back({text.substr(start, end - start), text.substr(end, at - end)});
    }
    return items;
}

// How the commas of a float list are used.
struct CommaUse
{
    std::size_t tight = 0;      // between digits, so possibly decimal
    std::size_t loose = 0;      // certainly separators
    std::size_t otherGaps = 0;  // semicolons and bare spaces
    std::size_t longestRun = 0; // of tight commas with no other gap between
    bool hasLoneTight = false;  // a run of exactly one
    bool hasPoint = false;
    bool hasTrailingComma = false;
};

bool isTight(std::span<const ListItem> items, std::size_t index)
{
    const std::string_view left = items[index].text;
    const std::string_view digits =
        left.substr(left.starts_with('-') || left.starts_with('+') ? 1 : 0);
    return index + 1 < items.size() && items[index].gap == "," && !digits.empty() &&
           std::ranges::all_of(digits, isDigit) && isDigit(items[index + 1].text[0]) &&
           !items[index + 1].text.contains('.');
}

CommaUse surveyCommas(std::span<const ListItem> items)
{
    CommaUse use;
    std::size_t run = 0;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const std::string_view gap = items[index].gap;
        use.hasPoint = use.hasPoint || items[index].text.contains('.');
        if (isTight(items, index)) {
            ++use.tight;
            use.longestRun = std::max(use.longestRun, ++run);
            continue;
        }
        use.hasLoneTight = use.hasLoneTight || run == 1;
        run = 0;
        if (!gap.contains(','))
            use.otherGaps += gap.empty() ? 0U : 1U;
        else if (index + 1 < items.size())
            ++use.loose;
        else
            use.hasTrailingComma = true;
    }
    return use;
}

// Detects decimal commas, as in 0,485,0,456.
bool alternatesWithZeros(std::span<const ListItem> items)
{
    for (std::size_t index = 0; index < items.size(); ++index) {
        const bool isZero = items[index].text == "0" || items[index].text == "-0";
        if (isZero != (index % 2 == 0) || (index + 1 < items.size() && items[index].gap != ","))
            return false;
    }
    return items.size() >= 4 && items.size() % 2 == 0;
}

Result<bool> commasAreDecimal(const TypedText &typed, std::span<const ListItem> items,
                              bool isBracketed)
{
    const CommaUse use = surveyCommas(items);
    if (use.tight == 0 || (use.hasPoint && (use.otherGaps == 0 || use.loose > 0)))
        return false;
    if (use.otherGaps > 0 && use.loose == 0 && !use.hasPoint && use.longestRun == 1)
        return true;

    const bool isLonePair = items.size() == 2 && !isBracketed && !use.hasTrailingComma;
    const bool isMixed = use.hasLoneTight && use.otherGaps + use.loose > 0 &&
                         std::ranges::any_of(items.first(items.size() - 1),
                                             [](const auto &item) { return item.gap != ","; });
    if (!isLonePair && !isMixed && (use.hasPoint || !alternatesWithZeros(items)))
        return false;
    std::size_t index = 0;
    while (!isTight(items, index))
        ++index;
    const std::string_view left = items[index].text;
    const std::string_view right = items[index + 1].text;
    const std::string_view both(left.begin(), right.end());
    return failAt(typed.placeOf(both), "{} could be one number or two; write {}.{} or {}, {}",
                  inQuotes(both), left, right, left, right);
}

bool hasLeadingZero(std::string_view text)
{
    if (text.starts_with('-') || text.starts_with('+'))
        text.remove_prefix(1);
    return text.size() > 1 && text[0] == '0' &&
           (isDigit(text[1]) || text[1] == 'x' || text[1] == 'X');
}

Result<ElementBits> parseItem(const ElementType &type, std::string_view text)
{
    if (hasLeadingZero(text)) {
        return fail(ErrorCode::BadValue,
                    "{} starts with a zero; write plain decimal numbers, without thousands "
                    "separators",
                    inQuotes(elided(text, 40)));
    }
    return parseElement(type, text);
}

Result<std::vector<ElementBits>> parseComplexItems(const ElementType &type, const TypedText &typed,
                                                   std::span<const ListItem> items)
{
    std::vector<ElementBits> numbers;
    for (const ListItem &item : items) {
        const auto parts = typed.located(item.text, parseComplex(type, item.text));
        if (!parts)
            return failIn(formatted("item {}", (numbers.size() / 2) + 1), parts.error());
        numbers.append_range(*parts);
    }
    return numbers;
}

} // namespace

char closingBracket(char opening)
{
    const std::size_t at = std::string_view("[({").find(opening);
    return at == std::string_view::npos ? '\0' : "])}"[at];
}

std::string_view withoutConstructor(std::string_view text)
{
    const std::size_t open =
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._");
    if (open == 0 || open == std::string_view::npos || text[open] != '(' || !text.ends_with(')'))
        return text;
    const std::string_view inside = trimmed(text.substr(open + 1, text.size() - open - 2));
    return inside.starts_with('[') ? inside.substr(0, inside.rfind(']') + 1) : text;
}

std::string formatNumberList(const ElementType &type, std::span<const ElementBits> items)
{
    if (items.empty())
        return "[]";
    return joined(items | std::views::chunk(type.partCount()), ", ",
                  [&](std::span<const ElementBits> parts) { return formatParts(type, parts); });
}

Result<std::vector<ElementBits>> parseNumberList(const ElementType &type, const TypedText &typed,
                                                 std::string_view part)
{
    std::string_view text = withoutConstructor(trimmed(part));
    const char closing = text.empty() ? '\0' : closingBracket(text[0]);
    const bool isComplex = type.kind == ElementType::Kind::Complex;
    // Python puts each complex number in parentheses.
    const bool isOfFirstItem =
        isComplex && closing == ')' && text.substr(0, text.find_first_of(",;)") + 1).ends_with(')');
    if (closing != '\0' && !isOfFirstItem) {
        if (!text.ends_with(closing))
            return failAt(typed.placeOf(text.substr(0, 1)), "the bracket {} is not closed",
                          text[0]);
        text = trimmed(text.substr(1, text.size() - 2));
    }
    const bool isFloat = type.kind == ElementType::Kind::Float;
    TRY_ASSIGN(const std::vector<ListItem> items, splitItems(typed, text, !isFloat));
    TRY_ASSIGN(const bool isDecimal,
               isFloat ? commasAreDecimal(typed, items, closing != '\0') : Result<bool>(false));

    if (isComplex)
        return parseComplexItems(type, typed, items);

    std::vector<ElementBits> numbers;
    for (std::size_t index = 0; index < items.size(); ++index) {
        std::string_view item = items[index].text;
        if (isDecimal && isTight(items, index))
            item = {item.begin(), items[++index].text.end()};
        const auto number = typed.located(item, parseItem(type, item));
        if (!number)
            return failIn(formatted("item {}", numbers.size() + 1), number.error());
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace smith
