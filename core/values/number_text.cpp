#include "core/values/number_text.h"

#include "core/base/text.h"

#include <bit>
#include <charconv>
#include <cmath>

namespace smith {
namespace {

using Kind = ElementType::Kind;
constexpr std::string_view decimalDigits = "0123456789";

ElementBits lowBits(int count)
{
    return count >= 64 ? ~ElementBits{0} : (ElementBits{1} << static_cast<unsigned>(count)) - 1;
}

std::string shown(std::string_view text)
{
    return inQuotes(elided(text, 40));
}

bool takeSign(std::string_view &text)
{
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+'))
        text.remove_prefix(1);
    return negative;
}

std::string_view takeDigits(std::string_view &text)
{
    const std::string_view digits = text.substr(0, text.find_first_not_of(decimalDigits));
    text.remove_prefix(digits.size());
    return digits;
}

// Whether the text could be a number with a thousands separator, such as 1,234.
bool looksLikeThousands(std::string_view text, char separator)
{
    takeSign(text);
    const std::string_view lead = takeDigits(text);
    if (lead.empty() || lead.size() > 3 || lead[0] == '0' || !text.starts_with(separator))
        return false;
    text.remove_prefix(1);
    return takeDigits(text).size() == 3 && (text.empty() || text[0] == ',' || text[0] == '.');
}

// The digits are taken exactly: a double would round what is above 2^53.
Result<std::optional<std::uint64_t>> parseDecimalMagnitude(std::string_view text,
                                                           std::string_view whole)
{
    std::string digits(takeDigits(text));
    std::int64_t exponent = 0;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        const std::string_view fraction = takeDigits(text);
        digits += fraction;
        exponent -= std::ssize(fraction);
    }
    bool isNumber = !digits.empty();
    if (text.starts_with('e') || text.starts_with('E')) {
        text.remove_prefix(1);
        const bool negative = takeSign(text);
        const std::string_view power = takeDigits(text);
        int value = INT_MAX; // stays if the exponent overflows
        std::from_chars(power.data(), power.data() + power.size(), value);
        exponent += negative ? -value : value;
        isNumber = isNumber && !power.empty();
    }
    if (!isNumber || !text.empty())
        return fail(ErrorCode::BadValue, "{} is not an integer", shown(whole));
    if (digits.find_first_not_of('0') == std::string::npos)
        return 0;
    for (; exponent < 0 && digits.ends_with('0'); ++exponent)
        digits.pop_back();
    if (exponent < 0)
        return fail(ErrorCode::BadValue, "{} is not a whole number", shown(whole));
    digits.append(static_cast<std::size_t>(std::min<std::int64_t>(exponent, 21)), '0');
    std::uint64_t magnitude = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), magnitude).ec != std::errc())
        return std::nullopt;
    return magnitude;
}

// Nothing if it overflows.
Result<std::optional<std::uint64_t>> parseMagnitude(std::string_view text, std::string_view whole)
{
    if (!text.starts_with("0x") && !text.starts_with("0X"))
        return parseDecimalMagnitude(text, whole);
    std::uint64_t magnitude = 0;
    const char *end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + 2, end, magnitude, 16);
    if (stop != end || error == std::errc::invalid_argument)
        return fail(ErrorCode::BadValue, "{} is not an integer", shown(whole));
    return error == std::errc() ? std::optional(magnitude) : std::nullopt;
}

std::string_view spelledOut(std::string_view text)
{
    constexpr auto words = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"true", "1"},
        {"false", "0"},
        {"INT64_MAX", "9223372036854775807"},
        {"INT64_MIN", "-9223372036854775808"},
        {"INT32_MAX", "2147483647"},
        {"INT32_MIN", "-2147483648"},
    });
    for (const auto &[word, number] : words) {
        if (equalIgnoringCase(text, word))
            return number;
    }
    return text;
}

Result<ElementBits> parseInteger(const ElementType &type, std::string_view whole)
{
    if (whole.contains(',')) {
        return fail(ErrorCode::BadValue,
                    "{} has a comma; write one integer, without thousands separators",
                    shown(whole));
    }
    std::string_view text = spelledOut(whole);
    const bool negative = takeSign(text);
    TRY_ASSIGN(const auto magnitude, parseMagnitude(text, whole));

    const bool isSigned = type.kind == Kind::Signed;
    const ElementBits highest =
        type.kind == Kind::Bool ? 1 : lowBits(type.bits - (isSigned ? 1 : 0));
    const ElementBits lowestMagnitude = isSigned ? highest + 1 : 0;
    if (!magnitude || *magnitude > (negative ? lowestMagnitude : highest)) {
        return fail(ErrorCode::BadValue, "{} is outside the range of {}, {}{} to {}", shown(whole),
                    type.name, isSigned ? "-" : "", lowestMagnitude, highest);
    }
    return (negative ? 0 - *magnitude : *magnitude) & lowBits(type.bits);
}

int exponentBias(const ElementType &type)
{
    return static_cast<int>(lowBits(type.bits - type.mantissaBits - 2));
}

ElementBits infinityBits(const ElementType &type)
{
    return lowBits(type.bits - 1) & ~lowBits(type.mantissaBits);
}

// Rounds a finite magnitude to nearest, ties to even; a carry out of the mantissa lands in the
// exponent, as it should.
ElementBits roundedBits(const ElementType &type, double magnitude)
{
    if (magnitude == 0)
        return 0;
    const int lowestExponent = 1 - exponentBias(type);
    const int exponent = std::max(std::ilogb(magnitude), lowestExponent);
    if (exponent > exponentBias(type))
        return infinityBits(type);
    const auto mantissa = static_cast<ElementBits>(
        std::nearbyint(std::ldexp(magnitude, type.mantissaBits - exponent)));
    return (static_cast<ElementBits>(exponent - lowestExponent)
            << static_cast<unsigned>(type.mantissaBits)) +
           mantissa;
}

Result<ElementBits> parseFloatMagnitude(const ElementType &type, std::string text,
                                        std::string_view whole)
{
    if (text == "inf" || text == "infinity")
        return infinityBits(type);
    if (text == "nan")
        return infinityBits(type) | (lowBits(type.mantissaBits - 1) + 1);
    if (text.ends_with('f'))
        text.pop_back();
    std::ranges::replace(text, ',', '.');

    const char *end = text.data() + text.size();
    long double value = 0; // only for its range
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (stop != end || error == std::errc::invalid_argument ||
        (!decimalDigits.contains(text[0]) && text[0] != '.'))
        return fail(ErrorCode::BadValue, "{} is not a number", shown(whole));

    // Parsing straight to the type avoids rounding twice. Out of range leaves the zero.
    float single = 0;
    double wide = 0;
    std::from_chars(text.data(), end, single);
    std::from_chars(text.data(), end, wide);
    const ElementBits bits = roundedBits(type, type.bits == 32 ? double{single} : wide);
    const bool isExactZero = error == std::errc() && value == 0;
    if (isExactZero || (bits != 0 && bits != infinityBits(type)))
        return bits;
    if (error == std::errc() ? value > 1 : !text.contains("e-"))
        return fail(ErrorCode::BadValue, "{} is too large for {}", shown(whole), type.name);
    return fail(ErrorCode::BadValue, "{} is too small for {} and would become 0", shown(whole),
                type.name);
}

Result<ElementBits> parseFloat(const ElementType &type, std::string_view whole)
{
    std::string_view text = whole;
    const ElementBits sign = takeSign(text) ? lowBits(type.bits - 1) + 1 : 0;
    TRY_ASSIGN(const ElementBits magnitude, parseFloatMagnitude(type, lowered(text), whole));
    return sign | magnitude;
}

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
    for (int digits = 0; type.bits < 32 && digits < 5; ++digits) {
        const std::string text = std::format("{:.{}e}", value, digits);
        if (parseFloat(type, text) == bits)
            return shortestText(std::bit_cast<float>(
                static_cast<std::uint32_t>(parseFloat(float32Type(), text).value_or(0))));
    }
    return shortestText(static_cast<float>(value));
}

} // namespace

const ElementType &int64Type()
{
    static const ElementType &type = *findElementType("int64");
    return type;
}

const ElementType &float32Type()
{
    static const ElementType &type = *findElementType("float32");
    return type;
}

std::int64_t elementAsInteger(const ElementType &type, ElementBits bits)
{
    const bool negative = type.kind == Kind::Signed && bits > lowBits(type.bits - 1);
    return static_cast<std::int64_t>(negative ? bits | ~lowBits(type.bits) : bits);
}

double elementAsDouble(const ElementType &type, ElementBits bits)
{
    if (type.kind == Kind::Signed)
        return static_cast<double>(elementAsInteger(type, bits));
    if (type.kind != Kind::Float)
        return static_cast<double>(bits);
    const ElementBits magnitude = bits & lowBits(type.bits - 1);
    const auto exponent = static_cast<int>(magnitude >> static_cast<unsigned>(type.mantissaBits));
    const ElementBits hiddenBit = exponent > 0 ? lowBits(type.mantissaBits) + 1 : 0;
    double value = std::ldexp(static_cast<double>((bits & lowBits(type.mantissaBits)) | hiddenBit),
                              std::max(exponent, 1) - exponentBias(type) - type.mantissaBits);
    if (magnitude >= infinityBits(type))
        value = magnitude == infinityBits(type) ? INFINITY : NAN;
    return std::copysign(value, magnitude == bits ? 1 : -1);
}

ElementBits elementFromDouble(const ElementType &type, double value)
{
    const ElementBits sign = std::signbit(value) ? lowBits(type.bits - 1) + 1 : 0;
    if (std::isfinite(value))
        return sign | roundedBits(type, std::abs(value));
    return sign | infinityBits(type) | (std::isnan(value) ? lowBits(type.mantissaBits - 1) + 1 : 0);
}

std::string formatElement(const ElementType &type, ElementBits bits)
{
    if (type.kind == Kind::Float)
        return formatFloat(type, bits);
    if (type.kind == Kind::Bool)
        return bits == 0 ? "false" : "true";
    return type.kind == Kind::Signed ? std::to_string(elementAsInteger(type, bits))
                                     : std::to_string(bits);
}

Result<ElementBits> parseElement(const ElementType &type, std::string_view text)
{
    if (text.empty())
        return fail(ErrorCode::BadValue, "the value is empty; type a number");
    return type.kind == Kind::Float ? parseFloat(type, text) : parseInteger(type, text);
}

Result<ElementBits> parseLoneElement(const ElementType &type, std::string_view text)
{
    const bool isFloat = type.kind == Kind::Float;
    const char separator = isFloat ? ',' : '.';
    if (looksLikeThousands(text, separator) && (isFloat || text.ends_with(".000"))) {
        std::string thousands(text);
        std::erase(thousands, separator);
        std::string decimal(text.substr(0, isFloat ? text.size() : text.find('.')));
        std::ranges::replace(decimal, ',', '.');
        if (std::ranges::count(decimal, '.') > 1)
            return fail(ErrorCode::BadValue, "write {} without thousands separators", shown(text));
        return fail(ErrorCode::BadValue, "{} could mean thousands or decimals; write {} or {}",
                    shown(text), thousands, decimal);
    }
    return parseElement(type, text);
}

} // namespace smith
