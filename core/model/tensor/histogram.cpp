#include "core/model/tensor/histogram.h"

#include <algorithm>
#include <cmath>

namespace smith {

HistogramBuilder::HistogramBuilder(Precision precision, std::optional<Interval> window)
    : m_precision(precision), m_window(window), m_bins(binCount + 1)
{}

double HistogramBuilder::binOf(double value) const
{
    // Scaling a tiny negative value down may leave zero.
    return std::min(std::floor(std::ldexp(value, -m_exponent)), value < 0 ? -1 : HUGE_VAL);
}

bool HistogramBuilder::widenTo(Interval range)
{
    if (m_window)
        range = {std::max(range.lowest, m_window->lowest),
                 std::min(range.highest, m_window->highest)};
    if (range.lowest > range.highest)
        return false;
    if (m_range)
        range = {std::min(range.lowest, m_range->lowest),
                 std::max(range.highest, m_range->highest)};
    if (m_range && (range == m_range || (binOf(range.lowest) == binOf(m_range->lowest) &&
                                         binOf(range.highest) == binOf(m_range->highest) &&
                                         m_range->lowest < m_range->highest))) {
        m_range = range;
        return true;
    }

    const Histogram before = result();
    // The number of a bin, and its inverse width, have to be exact in the values' own type.
    const bool isSingle = m_precision == Precision::Single;
    const double largest =
        std::max({-range.lowest, range.highest, std::numeric_limits<double>::min()});
    const int narrowest = m_precision == Precision::Integer ? 0 : (isSingle ? -126 : -1022);
    m_exponent = std::max(narrowest, std::ilogb(largest) - (isSingle ? 23 : 52));
    while (binOf(range.highest) - binOf(range.lowest) >= binCount)
        ++m_exponent;
    m_range = range;
    std::ranges::fill(m_bins, Bin{});
    addRebinned(before);
    return true;
}

void HistogramBuilder::addRebinned(const Histogram &narrower)
{
    for (std::size_t index = 0; index < narrower.counts.size(); ++index) {
        const double edge = std::max(narrower.start + (narrower.width * static_cast<double>(index)),
                                     m_range->lowest);
        m_bins[static_cast<std::size_t>(binOf(edge) - binOf(m_range->lowest))][0] +=
            narrower.counts[index];
    }
}

template <class T>
void HistogramBuilder::add(std::span<const T> values, Interval range)
{
    // Limits that the values' own type cannot hold would move when they are compared.
    if (m_window)
        m_window = Interval{static_cast<T>(m_window->lowest), static_cast<T>(m_window->highest)};
    if (!widenTo(range))
        return;
    m_found.resize(values.size());
    findBins(values,
             {m_range->lowest, m_range->highest, std::ldexp(1.0, -m_exponent),
              binOf(m_range->lowest), binCount},
             m_found.data());
    const std::int32_t *found = m_found.data();
    Bin *bins = m_bins.data();
    std::size_t index = 0;
    for (; index + laneCount <= values.size(); index += laneCount) {
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < laneCount; ++lane)
            ++bins[found[index + lane]][lane];
    }
    for (; index < values.size(); ++index)
        ++bins[found[index]][0];
}

template void HistogramBuilder::add(std::span<const float>, Interval);
template void HistogramBuilder::add(std::span<const double>, Interval);

void HistogramBuilder::add(double value, std::uint64_t times)
{
    if (widenTo({value, value}))
        m_bins[static_cast<std::size_t>(binOf(value) - binOf(m_range->lowest))][0] += times;
}

void HistogramBuilder::add(const HistogramBuilder &other)
{
    if (other.m_range) {
        m_window = other.m_window;
        widenTo(*other.m_range);
        addRebinned(other.result());
    }
}

Histogram HistogramBuilder::result() const
{
    if (!m_range)
        return {};
    const double first = binOf(m_range->lowest);
    const auto used = static_cast<std::size_t>(binOf(m_range->highest) - first) + 1;
    Histogram histogram{
        std::max(std::ldexp(first, m_exponent), std::numeric_limits<double>::lowest()),
        std::ldexp(1.0, m_exponent),
        {}};
    for (std::size_t index = 0; index < used; ++index)
        histogram.counts.push_back(
            std::ranges::fold_left(m_bins[index], std::uint64_t{0}, std::plus()));
    // Rounding may have put a value that is next to zero one bin further.
    for (std::size_t index = used; index < binCount; ++index)
        histogram.counts.back() +=
            std::ranges::fold_left(m_bins[index], std::uint64_t{0}, std::plus());
    return histogram;
}

} // namespace smith
