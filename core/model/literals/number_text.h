// Parses a number from text, whatever the locale. The parsers take ASCII (see TypedText).
#pragma once

#include "core/base/result.h"
#include "core/model/tensor/element_codec.h"
#include "core/model/tensor/element_text.h"

#include <array>

namespace smith {

/// A comma is a decimal comma. Refuses what the type cannot hold.
Result<ElementBits> parseElement(const ElementType &type, std::string_view text);

/// Like parseElement, for a number that stands alone, where `1,234` may mean a thousand.
Result<ElementBits> parseLoneElement(const ElementType &type, std::string_view text);

/// Takes `1+2j`, `(1+2j)`, `2i` and `1`.
Result<std::array<ElementBits, 2>> parseComplex(const ElementType &type, std::string_view text);

} // namespace smith
