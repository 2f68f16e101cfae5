// One element as text, whatever the locale.
#pragma once

#include "core/model/tensor/element_codec.h"

#include <span>
#include <string>

namespace smith {

/// The shortest text that parses back to the same bits, a NaN's payload aside. Floats of 8 bits
/// and fewer show their exact value, from which the shortest text can be far off.
std::string formatElement(const ElementType &type, ElementBits bits);

/// An element of any numeric type, from its parts: a complex one is `1.5-2j`.
std::string formatParts(const ElementType &type, std::span<const ElementBits> parts);

} // namespace smith
