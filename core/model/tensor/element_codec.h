// Between the bits of one real number and its value, for every type of the table.
#pragma once

#include "core/model/tensor/element_type.h"

#include <optional>

namespace smith {

/// A number as the bits that `raw_data` holds for it, in the low end. Unlike a double, this keeps
/// every int64 and every NaN's payload.
using ElementBits = std::uint64_t;

constexpr ElementBits lowBits(int count)
{
    return count >= 64 ? ~ElementBits{0} : (ElementBits{1} << static_cast<unsigned>(count)) - 1;
}

/// For a signed, unsigned or bool type.
std::int64_t elementAsInteger(const ElementType &type, ElementBits bits);
double elementAsDouble(const ElementType &type, ElementBits bits);

/// For a float type. Rounds to nearest, ties to even. Nothing if the value is too large, or is an
/// infinity, a NaN or a zero that the type lacks.
std::optional<ElementBits> nearestFloat(const ElementType &type, double value);

/// For a float type with infinities, which is what a value that is too large becomes.
ElementBits elementFromDouble(const ElementType &type, double value);

/// For a float type.
double largestFinite(const ElementType &type);

/// For a signed, unsigned or bool type. Nothing if the value is outside its range.
std::optional<ElementBits> exactInteger(const ElementType &type, bool isNegative,
                                        std::uint64_t magnitude);

/// "-128 to 127", for messages.
std::string describeRange(const ElementType &type);

/// The value of each bit pattern, for a type of at most 16 bits.
std::span<const double> valuesOfPatterns(const ElementType &type);

/// The number at `index` in bytes that are laid out as `raw_data` is.
ElementBits loadElement(const ElementType &type, const char *bytes, std::size_t index);
void storeElement(const ElementType &type, char *bytes, std::size_t index, ElementBits bits);

} // namespace smith
