// One number, to and from text, whatever the locale. The parsers take ASCII (see TypedText).
#pragma once

#include "core/base/result.h"
#include "core/values/element_type.h"

namespace smith {

/// An element as the bits that `raw_data` holds for it, in the low end. Unlike a double, this
/// keeps every int64 and every NaN's payload.
using ElementBits = std::uint64_t;

/// The shortest text that parses back to the same bits, a NaN's payload aside.
/// The type must have text.
std::string formatElement(const ElementType &type, ElementBits bits);

/// A comma is a decimal comma. Refuses what the type cannot hold.
Result<ElementBits> parseElement(const ElementType &type, std::string_view text);

/// Like parseElement, for a number that stands alone, where `1,234` may mean a thousand.
Result<ElementBits> parseLoneElement(const ElementType &type, std::string_view text);

/// For a signed, unsigned or bool type.
std::int64_t elementAsInteger(const ElementType &type, ElementBits bits);
double elementAsDouble(const ElementType &type, ElementBits bits);
/// For a float type. Rounds to nearest; what is too large becomes infinite.
ElementBits elementFromDouble(const ElementType &type, double value);

const ElementType &int64Type();
const ElementType &float32Type();

} // namespace smith
