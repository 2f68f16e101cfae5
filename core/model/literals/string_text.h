// Strings and lists of strings, to and from text. They are bytes: ONNX asks for UTF-8, but files
// do not always hold it.
#pragma once

#include "core/base/result.h"

#include <span>
#include <vector>

namespace smith {

/// The string as it is, or in quotes where that would not parse back or could not be seen.
std::string formatString(std::string_view bytes);
/// The text as typed, unless all of it is in quotes.
Result<std::string> parseString(std::string_view text);

/// `"a b", "c"`, or `[]`.
std::string formatStringList(std::span<const std::string> items);
Result<std::vector<std::string>> parseStringList(std::string_view text);

/// The position just past the quote that closes the one at `opening`, if there is one.
std::optional<std::size_t> endOfQuoted(std::string_view text, std::size_t opening);

} // namespace smith
