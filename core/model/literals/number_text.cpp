#include "core/model/literals/number_text.h"

#include "core/base/system/processor.h"
#include "core/base/text.h"

#include <climits>

#include <bit>
#include <charconv>
#include <cmath>

namespace smith {
namespace {

using Kind = ElementType::Kind;
constexpr std::string_view decimalDigits = "0123456789";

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

    if (const auto bits = magnitude ? exactInteger(type, negative, *magnitude) : std::nullopt)
        return *bits;
    return fail(ErrorCode::BadValue, "{} is outside the range of {}, {}", shown(whole), type.name,
                describeRange(type));
}

Result<ElementBits> parseFloat(const ElementType &type, std::string_view whole)
{
    std::string_view unsignedText = whole;
    const double sign = takeSign(unsignedText) ? -1 : 1;
    std::string text = lowered(unsignedText);
    if (text == "inf" || text == "infinity" || text == "nan") {
        if (const auto bits =
                nearestFloat(type, std::copysign(text == "nan" ? NAN : INFINITY, sign)))
            return *bits;
        return fail(ErrorCode::BadValue, "{} has no {}", type.name,
                    text == "nan" ? "NaN" : "infinity");
    }
    if (text.ends_with('f'))
        text.pop_back();
    std::ranges::replace(text, ',', '.');

    const char *end = text.data() + text.size();
    WideFloat value = 0; // only for its range
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (stop != end || error == std::errc::invalid_argument ||
        (!decimalDigits.contains(text[0]) && text[0] != '.'))
        return fail(ErrorCode::BadValue, "{} is not a number", shown(whole));

    // Parsing straight to the type avoids rounding twice. Out of range leaves the zero.
    float single = 0;
    double wide = 0;
    std::from_chars(text.data(), end, single);
    std::from_chars(text.data(), end, wide);
    const auto bits =
        nearestFloat(type, std::copysign(type.bits == 32 ? double{single} : wide, sign));
    const bool isExactZero = error == std::errc() && value == 0;
    if (bits && (isExactZero || elementAsDouble(type, *bits) != 0))
        return *bits;
    if (type.specials == ElementType::Specials::PowersOfTwo)
        return fail(ErrorCode::BadValue, "{} is outside the range of {}, {}", shown(whole),
                    type.name, describeRange(type));
    if (error == std::errc() ? value > 1 : !text.contains("e-"))
        return fail(ErrorCode::BadValue, "{} is too large for {}", shown(whole), type.name);
    return fail(ErrorCode::BadValue, "{} is too small for {} and would become 0", shown(whole),
                type.name);
}

} // namespace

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

Result<std::array<ElementBits, 2>> parseComplex(const ElementType &type, std::string_view text)
{
    std::string number = lowered(text);
    std::erase(number, ' ');
    if (number.starts_with('(') && number.ends_with(')'))
        number = number.substr(1, number.size() - 2);
    std::string imaginary = "0";
    if (number.ends_with('j') || number.ends_with('i')) {
        number.pop_back();
        std::size_t sign = number.find_last_of("+-");
        if (sign != std::string::npos && sign > 0 && number[sign - 1] == 'e')
            sign = number.find_last_of("+-", sign - 1);
        sign = sign == std::string::npos ? 0 : sign;
        imaginary = number.substr(sign);
        number = sign == 0 ? "0" : number.substr(0, sign);
    }
    std::array<ElementBits, 2> parts{};
    TRY_ASSIGN(parts[0], parseLoneElement(type.part(), number));
    TRY_ASSIGN(parts[1], parseLoneElement(type.part(), imaginary));
    return parts;
}

} // namespace smith
