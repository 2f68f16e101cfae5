// One number, to and from text, whatever the locale. The parsers take ASCII (see TypedText).
#pragma once

#include "core/base/result.h"
#include "core/values/element_codec.h"
#include <array>

namespace smith {

/// The shortest text that parses back to the same bits, a NaN's payload aside. Floats of 8 bits
/// and fewer show their exact value, from which the shortest text can be far off.
std::string formatElement(const ElementType &type, ElementBits bits);

/// A comma is a decimal comma. Refuses what the type cannot hold.
Result<ElementBits> parseElement(const ElementType &type, std::string_view text);

/// Like parseElement, for a number that stands alone, where `1,234` may mean a thousand.
Result<ElementBits> parseLoneElement(const ElementType &type, std::string_view text);

/// An element of any numeric type, from its parts: a complex one is `1.5-2j`.
std::string formatParts(const ElementType &type, std::span<const ElementBits> parts);

/// Takes `1+2j`, `(1+2j)`, `2i` and `1`.
Result<std::array<ElementBits, 2>> parseComplex(const ElementType &type, std::string_view text);

} // namespace smith
