#include "core/base/text.h"

#include "core/base/format.h"

#include <QByteArrayView>
#include <QString>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

namespace smith {
namespace {

char lowerAscii(char c)
{
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// The first UTF-16 unit of a valid character.
char16_t codeOf(std::string_view character)
{
    if (character.size() == 1)
        return static_cast<char16_t>(character[0]);
    const QString text = QString::fromUtf8(character); // empty for a byte order mark
    return text.isEmpty() ? u'\xfeff' : text.front().unicode();
}

// C0 and C1 controls, the separators at which text widgets break a line, and the marks that change
// the direction of the text after them.
bool isControl(std::string_view character)
{
    const char16_t code = codeOf(character);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

std::size_t editDistance(std::string_view a, std::string_view b)
{
    std::vector<std::size_t> row(b.size() + 1);
    std::ranges::iota(row, std::size_t{0});
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replace =
                diagonal + (lowerAscii(letter) == lowerAscii(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::size_t characterLength(std::string_view text)
{
    if (text.empty())
        return 0;
    const auto length =
        static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[0])));
    if (length == 0)
        return 1;
    return QByteArrayView(text.substr(0, length)).isValidUtf8() ? length : 0;
}

std::string inQuotes(std::string_view bytes)
{
    constexpr std::string_view named = "\n\r\t";
    constexpr std::string_view names = "nrt";
    std::string text = "\"";
    text.reserve(bytes.size() + 2);
    while (!bytes.empty()) {
        if (const char letter = bytes[0]; letter >= ' ' && letter <= '~') {
            if (letter == '"' || letter == '\\')
                text += '\\';
            text += letter;
            bytes.remove_prefix(1);
            continue;
        }
        const std::size_t length = characterLength(bytes);
        const std::string_view character = bytes.substr(0, std::max<std::size_t>(length, 1));
        if (const std::size_t at = named.find(bytes[0]); at != std::string_view::npos) {
            text += {'\\', names[at]};
        } else if (length == 0 || isControl(character)) {
            for (const char byte : character)
                text += formatted("\\x{:02x}", static_cast<unsigned char>(byte));
        } else {
            text += character;
        }
        bytes.remove_prefix(character.size());
    }
    text += '"';
    return text;
}

std::string printable(std::string_view bytes)
{
    if (std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; }))
        return std::string(bytes);
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t length = characterLength(rest);
        if (length == 0 || isControl(rest.substr(0, length)))
            return inQuotes(bytes);
        rest.remove_prefix(length);
    }
    return std::string(bytes);
}

std::string withControlsEscaped(std::string_view text)
{
    std::string escaped;
    escaped.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = characterLength(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
        if (length == 0)
            escaped += formatted("\\x{:02x}", static_cast<unsigned char>(text[0]));
        else if (isControl(character) && character != "\n" && character != "\t")
            escaped += formatted("\\u{:04x}", static_cast<unsigned>(codeOf(character)));
        else
            escaped += character;
        text.remove_prefix(character.size());
    }
    return escaped;
}

std::string elided(std::string_view text, std::size_t limit)
{
    if (text.size() <= limit)
        return std::string(text);
    while (limit > 0 && (static_cast<unsigned char>(text[limit]) & 0xc0U) == 0x80)
        --limit;
    return std::string(text.substr(0, limit)) + "…";
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lowered(std::string_view text)
{
    std::string result(text);
    std::ranges::transform(result, result.begin(), lowerAscii);
    return result;
}

bool equalIgnoringCase(std::string_view a, std::string_view b)
{
    return std::ranges::equal(a, b, {}, lowerAscii, lowerAscii);
}

std::string grouped(std::uint64_t number)
{
    std::string digits = std::to_string(number);
    for (std::size_t at = digits.size(); at > 3; at -= 3)
        digits.insert(at - 3, ",");
    return digits;
}

std::string counted(std::uint64_t count, std::string_view noun)
{
    return formatted("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string roundedCount(double count)
{
    constexpr std::string_view prefixes = " kMGTPE";
    std::size_t power = 0;
    for (; count >= 999.5 && power + 1 < prefixes.size(); ++power)
        count /= 1000;
    return std::string(trimmed(formatted("{:.3g} {}", count, prefixes[power])));
}

std::string byteSize(std::uint64_t bytes)
{
    if (bytes < 1024)
        return counted(bytes, "byte");
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    double size = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; size >= 1024 && unit + 1 < units.size(); ++unit)
        size /= 1024;
    return formatted("{:.1f} {}", size, units[unit]);
}

std::string nearestWord(std::string_view word, std::span<const std::string> candidates)
{
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](const std::string &other) { return editDistance(word, other); });
    return nearest == candidates.end() ? std::string() : *nearest;
}

} // namespace smith
