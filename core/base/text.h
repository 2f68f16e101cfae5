// Small tools for UTF-8 text and for the wording of messages.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace smith {

/// The length in bytes of the character that `text` starts with, or 0 if that is not UTF-8.
std::size_t characterLength(std::string_view text);

/// In double quotes, with backslash escapes for quotes, controls and bytes that are not UTF-8.
std::string inQuotes(std::string_view bytes);

/// The text as it is, unless it holds controls or bytes that are not UTF-8: then in quotes. Names
/// from a model pass through here, so that they cannot drive a terminal or break a line.
std::string printable(std::string_view bytes);

/// Writes `\uXXXX` for each control but tab and line feed, which JSON and protobuf text read back.
/// All that commands print passes through here.
std::string withControlsEscaped(std::string_view text);

/// At most `limit` bytes, cut between characters and ending in an ellipsis if anything was cut.
std::string elided(std::string_view text, std::size_t limit);

std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
bool equalIgnoringCase(std::string_view a, std::string_view b);

/// "1,234".
std::string grouped(std::uint64_t number);
/// "1 node", "1,234 nodes".
std::string counted(std::uint64_t count, std::string_view noun);
/// "950", "1.23 M": three digits and k, M, G or T.
std::string roundedCount(double count);

/// "512 bytes", "1.4 MiB".
std::string byteSize(std::uint64_t bytes);

/// The candidate that takes the fewest typing mistakes to become `word`.
std::string nearestWord(std::string_view word, std::span<const std::string> candidates);

template <class Range, class Format = std::identity>
std::string joined(const Range &items, std::string_view separator, Format format = {})
{
    std::string text;
    bool first = true;
    for (const auto &item : items) {
        if (!first)
            text += separator;
        text += format(item);
        first = false;
    }
    return text;
}

} // namespace smith
