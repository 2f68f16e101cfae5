#include "core/model/tensor/element_text.h"

#include "core/base/format.h"

#include <array>
#include <charconv>
#include <cmath>

namespace smith {
namespace {

std::string shortestText(auto value)
{
    const auto magnitude = std::abs(value);
    const bool isFixed = magnitude == 0 || (magnitude >= 1e-4F && magnitude < 1e9F);
    std::array<char, 64> text{};
    return {text.data(),
            std::to_chars(text.begin(), text.end(), value,
                          isFixed ? std::chars_format::fixed : std::chars_format::scientific)
                .ptr};
}

std::string formatFloat(const ElementType &type, ElementBits bits)
{
    const double value = elementAsDouble(type, bits);
    if (type.bits == 64 || !std::isfinite(value))
        return shortestText(value);
    // The standard library has no shortest form for the narrow types.
    for (int digits = 0; type.bits == 16 && digits < 5; ++digits) {
        const std::string text = formatted("{:.{}e}", value, digits);
        double rounded = 0;
        std::from_chars(text.data(), text.data() + text.size(), rounded);
        if (nearestFloat(type, rounded) == bits)
            return shortestText(rounded);
    }
    return shortestText(static_cast<float>(value));
}

} // namespace

std::string formatElement(const ElementType &type, ElementBits bits)
{
    if (type.kind == ElementType::Kind::Float)
        return formatFloat(type, bits);
    if (type.kind == ElementType::Kind::Bool)
        return bits == 0 ? "false" : "true";
    return type.kind == ElementType::Kind::Signed ? std::to_string(elementAsInteger(type, bits))
                                                  : std::to_string(bits);
}

std::string formatParts(const ElementType &type, std::span<const ElementBits> parts)
{
    if (type.kind != ElementType::Kind::Complex)
        return formatElement(type, parts[0]);
    const std::string imaginary = formatElement(type.part(), parts[1]);
    return formatted("{}{}{}j", formatElement(type.part(), parts[0]),
                     imaginary.starts_with('-') ? "" : "+", imaginary);
}

} // namespace smith
