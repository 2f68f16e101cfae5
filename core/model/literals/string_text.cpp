#include "core/model/literals/string_text.h"

#include "core/base/text.h"
#include "core/model/literals/number_list.h"

#include <QString>

#include <charconv>

namespace smith {
namespace {

constexpr std::string_view listMarks = ";,\r\n";
constexpr std::string_view listSpaces = " \t";

bool isQuote(char c)
{
    return c == '"' || c == '\'';
}

// The escape that starts at `at`, and its length.
Result<std::pair<std::string, std::size_t>> readEscape(std::string_view text, std::size_t at)
{
    const char letter = text[at + 1];
    if (const std::size_t index = std::string_view("\\nrt").find(letter);
        index != std::string_view::npos)
        return std::pair(std::string(1, "\\\n\r\t"[index]), 2);
    if (letter != 'x' && letter != 'u') {
        return failAt({at, 2}, "\\{} is no escape; write \\\\ for a backslash",
                      printable(text.substr(at + 1, 1)));
    }
    const std::size_t count = letter == 'x' ? 2 : 4;
    const std::string_view digits = text.substr(at + 2, count);
    unsigned code = 0;
    const char *stop = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (stop != digits.data() + count)
        return failAt({at, 2}, "\\{} needs {} hexadecimal digits", letter, count);
    if (letter == 'x')
        return std::pair(std::string(1, static_cast<char>(code)), 4);
    // JSON writes what is past U+FFFF as two of these.
    if (QChar::isHighSurrogate(code) && text.substr(at + 6).starts_with("\\u")) {
        const std::string_view rest = text.substr(at + 8, count);
        unsigned low = 0;
        std::from_chars(rest.data(), rest.data() + rest.size(), low, 16);
        if (QChar::isLowSurrogate(low))
            return std::pair((QString(QChar(code)) + QChar(low)).toStdString(), 12);
    }
    if (QChar::isSurrogate(code))
        return failAt({at, 6}, "\\u{} is half a character; type the character itself", digits);
    return std::pair(QString(QChar(code)).toStdString(), 6);
}

Result<std::string> unquoted(std::string_view text, std::size_t opening, std::size_t end)
{
    std::string bytes;
    bytes.reserve(end - opening);
    for (std::size_t at = opening + 1; at + 1 < end;) {
        if (text[at] != '\\') {
            bytes += text[at++];
            continue;
        }
        if (isQuote(text[at + 1])) {
            bytes += text[at + 1];
            at += 2;
            continue;
        }
        TRY_ASSIGN(const auto escape, readEscape(text, at));
        bytes += escape.first;
        at += escape.second;
    }
    return bytes;
}

// Brackets may also be a token's own, as in [CLS].
bool isBracketedList(std::string_view text)
{
    if (text.size() < 2 || closingBracket(text.front()) != text.back() || text.back() == '\0')
        return false;
    const std::string_view inside = trimmed(text.substr(1, text.size() - 2));
    return inside.empty() || isQuote(inside[0]) ||
           (!inside.contains(text.back()) && inside.find_first_of(listMarks) != inside.npos);
}

bool hasMarkOutsideQuotes(std::string_view text)
{
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (listMarks.contains(text[at]))
            return true;
        if (isQuote(text[at]) &&
            (at == 0 || listSpaces.contains(text[at - 1]) || (at == 1 && text[0] == 'b')))
            at = endOfQuoted(text, at).value_or(text.size()) - 1;
    }
    return false;
}

// Refuses what would otherwise be read as something that nobody means.
Result<> checkUnquoted(std::string_view text, TextSpan span, std::size_t number,
                       std::size_t lineEnd, std::size_t lastBreak)
{
    const std::string_view item = trimmed(text.substr(span.start, span.length));
    if (item.starts_with("“") || item.starts_with("‘"))
        return failAt(span, "item {} is in curly quotes; use straight ones", number);
    if (item.contains(": '") || item.contains(": \""))
        return failAt(span, "item {} looks like a dictionary's entry; give the strings alone",
                      number);
    // Each line may be one label, and have commas of their own, as ImageNet's are.
    const std::size_t end = span.start + span.length;

    const bool commaInLine = end < text.size() && text[end] == ',' &&
                             !trimmed(text.substr(end + 1, lineEnd - end - 1)).empty();
    const auto endsWithComma = [](std::string_view line) { return trimmed(line).ends_with(','); };
    const std::size_t otherEnd = lineEnd != text.npos ? lineEnd : lastBreak;
    if (commaInLine && otherEnd != text.npos && !endsWithComma(text.substr(0, otherEnd)) &&
        text.find_first_not_of(" \t\r\n[({") < otherEnd)
        return failAt({end, 1},
                      "this comma could end item {} or belong to it; put the items in quotes",
                      number);
    return {};
}

} // namespace

std::optional<std::size_t> endOfQuoted(std::string_view text, std::size_t opening)
{
    for (std::size_t at = opening + 1; at < text.size(); at += text[at] == '\\' ? 2U : 1U) {
        if (text[at] == text[opening])
            return at + 1;
    }
    return std::nullopt;
}

std::string formatString(std::string_view bytes)
{
    if (bytes.empty() || isQuote(bytes[0]) || trimmed(bytes) != bytes)
        return inQuotes(bytes);
    return printable(bytes);
}

Result<std::string> parseString(std::string_view text)
{
    const std::string_view core = trimmed(text);
    if (core.empty() || !isQuote(core[0]) || endOfQuoted(core, 0) != core.size())
        return std::string(text);
    const auto opening = static_cast<std::size_t>(core.data() - text.data());
    return unquoted(text, opening, opening + core.size());
}

std::string formatStringList(std::span<const std::string> items)
{
    return items.empty() ? "[]" : joined(items, ", ", inQuotes);
}

Result<std::vector<std::string>> parseStringList(std::string_view text)
{
    std::string_view list =
        withoutConstructor(trimmed(text.substr(text.starts_with("\ufeff") ? 3 : 0)));
    if (isBracketedList(list))
        list = trimmed(list.substr(1, list.size() - 2));
    const std::string_view stops = hasMarkOutsideQuotes(list) ? listMarks : listSpaces;
    auto at = static_cast<std::size_t>(list.data() - text.data());
    text = text.substr(0, at + list.size());
    const auto skipBlanks = [&] {
        at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    };

    std::vector<std::string> items;
    // The line's ends are kept, since a search for each item would take minutes in a long line.
    const std::size_t lastBreak = text.rfind('\n');
    std::size_t lineEnd = text.find('\n');
    while (at < text.size()) {
        // Python prints bytes as b'...'.
        if (text[at] == 'b' && at + 1 < text.size() && isQuote(text[at + 1]))
            ++at;
        if (isQuote(text[at])) {
            const auto end = endOfQuoted(text, at);
            if (!end)
                return failAt({at, text.size() - at}, "item {}: the quote is not closed",
                              items.size() + 1);
            TRY_ASSIGN(items.emplace_back(), unquoted(text, at, *end));
            at = *end;
            if (at < text.size() && !listMarks.contains(text[at]) && !listSpaces.contains(text[at]))
                return failAt({at, 1}, "item {}: text follows the closing quote", items.size());
        } else {
            const std::size_t end = std::min(text.find_first_of(stops, at), text.size());
            if (end == at)
                return failAt({at, 1}, "item {} is empty; write \"\" for an empty string",
                              items.size() + 1);
            lineEnd = lineEnd < end ? text.find('\n', end) : lineEnd;
            TRY(checkUnquoted(text, {at, end - at}, items.size() + 1, lineEnd, lastBreak));
            items.emplace_back(trimmed(text.substr(at, end - at)));
            at = end;
        }
        skipBlanks();
        if (at < text.size() && listMarks.contains(text[at]))
            ++at;
        skipBlanks();
    }
    return items;
}

} // namespace smith
