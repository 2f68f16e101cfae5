#include "core/model/tensor/element_codec.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

static_assert(std::endian::native == std::endian::little, "raw_data is little-endian");

namespace smith {
namespace {

using Specials = ElementType::Specials;

constexpr int powersOfTwoBias = 127;

ElementBits signBit(const ElementType &type)
{
    return lowBits(type.bits - 1) + 1;
}

int exponentBias(const ElementType &type)
{
    return static_cast<int>(lowBits(type.bits - type.mantissaBits - 2)) +
           (type.specials == Specials::NanAtMinusZero ? 1 : 0);
}

ElementBits largestFiniteBits(const ElementType &type)
{
    const ElementBits top = lowBits(type.bits - 1);
    if (type.specials == Specials::Ieee)
        return (top & ~lowBits(type.mantissaBits)) - 1;
    if (type.specials == Specials::PowersOfTwo)
        return lowBits(type.bits) - 1;
    return type.specials == Specials::NanAtTop ? top - 1 : top;
}

// A carry out of the mantissa lands in the exponent, as it should.
ElementBits roundedMagnitude(const ElementType &type, double magnitude)
{
    if (magnitude == 0)
        return 0;
    const int lowestExponent = 1 - exponentBias(type);
    const int exponent = std::max(std::ilogb(magnitude), lowestExponent);
    const auto mantissa = static_cast<ElementBits>(
        std::nearbyint(std::ldexp(magnitude, type.mantissaBits - exponent)));
    return (static_cast<ElementBits>(exponent - lowestExponent)
            << static_cast<unsigned>(type.mantissaBits)) +
           mantissa;
}

std::optional<ElementBits> nearestPowerOfTwo(const ElementType &type, double value)
{
    if (std::isnan(value))
        return lowBits(type.bits);
    if (value <= 0 || std::isinf(value))
        return std::nullopt;
    const int below = std::ilogb(value);
    const int exponent = below + (std::ldexp(value, -below) >= 1.5 ? 1 : 0);
    return std::abs(exponent) <= powersOfTwoBias
               ? std::optional<ElementBits>(exponent + powersOfTwoBias)
               : std::nullopt;
}

double floatValue(const ElementType &type, ElementBits bits)
{
    if (type.specials == Specials::PowersOfTwo)
        return bits > largestFiniteBits(type)
                   ? NAN
                   : std::ldexp(1.0, static_cast<int>(bits) - powersOfTwoBias);
    if (type.specials == Specials::NanAtMinusZero && bits == signBit(type))
        return NAN;
    const ElementBits magnitude = bits & lowBits(type.bits - 1);
    const auto exponent = static_cast<int>(magnitude >> static_cast<unsigned>(type.mantissaBits));
    const ElementBits hiddenBit = exponent > 0 ? lowBits(type.mantissaBits) + 1 : 0;
    double value = std::ldexp(static_cast<double>((bits & lowBits(type.mantissaBits)) | hiddenBit),
                              std::max(exponent, 1) - exponentBias(type) - type.mantissaBits);
    if (magnitude > largestFiniteBits(type))
        value = type.specials == Specials::Ieee && magnitude == largestFiniteBits(type) + 1
                    ? INFINITY
                    : NAN;
    return magnitude == bits ? value : -value;
}

ElementBits highestInteger(const ElementType &type)
{
    if (type.kind == ElementType::Kind::Bool)
        return 1;
    return lowBits(type.bits - (type.kind == ElementType::Kind::Signed ? 1 : 0));
}

} // namespace

std::int64_t elementAsInteger(const ElementType &type, ElementBits bits)
{
    const bool negative = type.kind == ElementType::Kind::Signed && bits > lowBits(type.bits - 1);
    return static_cast<std::int64_t>(negative ? bits | ~lowBits(type.bits) : bits);
}

double elementAsDouble(const ElementType &type, ElementBits bits)
{
    if (type.kind == ElementType::Kind::Signed)
        return static_cast<double>(elementAsInteger(type, bits));
    if (type.kind == ElementType::Kind::Bool)
        return bits == 0 ? 0 : 1;
    if (type.kind != ElementType::Kind::Float)
        return static_cast<double>(bits);
    if (type.bits == 32)
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return type.bits == 64 ? std::bit_cast<double>(bits) : floatValue(type, bits);
}

std::optional<ElementBits> nearestFloat(const ElementType &type, double value)
{
    if (type.specials == Specials::PowersOfTwo)
        return nearestPowerOfTwo(type, value);
    const ElementBits sign = std::signbit(value) ? signBit(type) : 0;
    const ElementBits beyond = largestFiniteBits(type) + 1;
    if (std::isfinite(value)) {
        const ElementBits magnitude = roundedMagnitude(type, std::abs(value));
        if (magnitude == 0 && type.specials == Specials::NanAtMinusZero)
            return 0;
        return magnitude < beyond ? std::optional(sign | magnitude) : std::nullopt;
    }
    if (type.specials == Specials::Ieee)
        return sign | beyond | (std::isnan(value) ? lowBits(type.mantissaBits - 1) + 1 : 0);
    if (std::isinf(value) || type.specials == Specials::None)
        return std::nullopt;
    return sign | beyond;
}

ElementBits elementFromDouble(const ElementType &type, double value)
{
    return nearestFloat(type, value)
        .value_or((value < 0 ? signBit(type) : 0) | (largestFiniteBits(type) + 1));
}

double largestFinite(const ElementType &type)
{
    return elementAsDouble(type, largestFiniteBits(type));
}

std::optional<ElementBits> exactInteger(const ElementType &type, bool isNegative,
                                        std::uint64_t magnitude)
{
    const ElementBits lowest = type.kind == ElementType::Kind::Signed ? signBit(type) : 0;
    if (magnitude > (isNegative ? lowest : highestInteger(type)))
        return std::nullopt;
    return (isNegative ? 0 - magnitude : magnitude) & lowBits(type.bits);
}

std::string describeRange(const ElementType &type)
{
    if (type.kind == ElementType::Kind::Signed)
        return formatted("-{} to {}", signBit(type), highestInteger(type));
    if (type.kind != ElementType::Kind::Float)
        return formatted("0 to {}", highestInteger(type));
    const double highest = floatValue(type, largestFiniteBits(type));
    return formatted("{:g} to {:g}",
                     type.specials == Specials::PowersOfTwo ? floatValue(type, 0) : -highest,
                     highest);
}

std::span<const double> valuesOfPatterns(const ElementType &type)
{
    static std::mutex mutex;
    static std::map<int, std::vector<double>> tables;
    const std::scoped_lock lock(mutex);
    std::vector<double> &table = tables[type.code];
    while (table.size() <= lowBits(type.bits))
        table.push_back(elementAsDouble(type, table.size()));
    return table;
}

ElementBits loadElement(const ElementType &type, const char *bytes, std::size_t index)
{
    const std::size_t position = index * static_cast<std::size_t>(type.bits);
    const auto load = [&]<class Word>(Word word) {
        std::memcpy(&word, bytes + (position / 8), sizeof word);
        return ElementBits{word};
    };
    if (type.bits <= 8)
        return (load(std::uint8_t()) >> (position % 8)) & lowBits(type.bits);
    if (type.bits == 16)
        return load(std::uint16_t());
    return type.bits == 32 ? load(std::uint32_t()) : load(std::uint64_t());
}

void storeElement(const ElementType &type, char *bytes, std::size_t index, ElementBits bits)
{
    const std::size_t position = index * static_cast<std::size_t>(type.bits);
    char *place = bytes + (position / 8);
    if (type.bits < 8) {
        const ElementBits others =
            static_cast<std::uint8_t>(*place) & ~(lowBits(type.bits) << (position % 8));
        bits = others | (bits << (position % 8));
    }
    std::memcpy(place, &bits, type.byteCount(1));
}

} // namespace smith
