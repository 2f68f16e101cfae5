// A size as a number times symbolic factors, such as 2 × batch × seq.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace smith {

/// Whatever is computed from an unknown size is unknown too, and equal to nothing.
class SizeProduct
{
public:
    SizeProduct(std::int64_t number = 1) : m_coefficient(number) {}
    /// A factor is one of the model's names, or an expression that is no product.
    SizeProduct(std::int64_t coefficient, std::vector<std::string> factors);
    static SizeProduct unknown();

    bool isKnown() const { return m_coefficient.has_value(); }
    std::optional<std::int64_t> number() const
    {
        return m_factors.empty() ? m_coefficient : std::nullopt;
    }
    /// Nothing unless it divides without a remainder in every run.
    std::optional<SizeProduct> dividedBy(const SizeProduct &divisor) const;
    bool isMultipleOf(const SizeProduct &other) const { return other == 1 || dividedBy(other); }
    /// Whether both are known, and are not the same.
    bool differsFrom(const SizeProduct &other) const
    {
        return isKnown() && other.isKnown() && *this != other;
    }

    SizeProduct operator*(const SizeProduct &other) const;
    bool operator==(const SizeProduct &other) const
    {
        return isKnown() && m_coefficient == other.m_coefficient && m_factors == other.m_factors;
    }

private:
    std::optional<std::int64_t> m_coefficient;
    std::vector<std::string> m_factors; // sorted
};

using SizeProducts = std::vector<SizeProduct>;

SizeProduct volumeOf(std::span<const SizeProduct> sizes);

} // namespace smith
