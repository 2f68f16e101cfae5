#include "core/analysis/size_product.h"

#include <QtNumeric>

#include <algorithm>
#include <functional>

namespace smith {

SizeProduct::SizeProduct(std::int64_t coefficient, std::vector<std::string> factors)
    : m_coefficient(coefficient), m_factors(std::move(factors))
{
    if (coefficient == 0)
        m_factors.clear();
    std::ranges::sort(m_factors);
}

SizeProduct SizeProduct::unknown()
{
    SizeProduct size;
    size.m_coefficient.reset();
    return size;
}

std::optional<SizeProduct> SizeProduct::dividedBy(const SizeProduct &divisor) const
{
    if (!m_coefficient || !divisor.m_coefficient || *divisor.m_coefficient <= 0 ||
        *m_coefficient % *divisor.m_coefficient != 0 ||
        (*m_coefficient != 0 && !std::ranges::includes(m_factors, divisor.m_factors)))
        return std::nullopt;
    std::vector<std::string> left;
    std::ranges::set_difference(m_factors, divisor.m_factors, std::back_inserter(left));
    return SizeProduct(*m_coefficient / *divisor.m_coefficient, std::move(left));
}

SizeProduct SizeProduct::operator*(const SizeProduct &other) const
{
    std::int64_t coefficient = 0;
    if (!m_coefficient || !other.m_coefficient ||
        qMulOverflow(*m_coefficient, *other.m_coefficient, &coefficient))
        return unknown();
    std::vector<std::string> factors = m_factors;
    factors.append_range(other.m_factors);
    return {coefficient, std::move(factors)};
}

SizeProduct volumeOf(std::span<const SizeProduct> sizes)
{
    return std::ranges::fold_left(sizes, SizeProduct(1), std::multiplies());
}

} // namespace smith
