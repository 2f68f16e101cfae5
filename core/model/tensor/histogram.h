// An exact histogram in one pass over values whose range is not known beforehand. Bins are a power
// of two wide and start at multiples of their width, so widening only ever joins whole bins, and
// the result does not depend on the order of the values.
#pragma once

#include "core/model/tensor/reductions.h"

#include <array>
#include <optional>
#include <vector>

namespace smith {

struct Interval
{
    double lowest = 0;
    double highest = 0;

    bool operator==(const Interval &) const = default;
};

struct Histogram
{
    double start = 0;
    double width = 1;
    std::vector<std::uint64_t> counts; // each from its lower edge to below the next
};

class HistogramBuilder
{
public:
    /// What the values are, which limits how narrow a bin can be.
    enum class Precision : std::uint8_t { Integer, Single, Double };

    /// Values outside the window are left out.
    HistogramBuilder(Precision precision, std::optional<Interval> window);

    /// `range` holds all those of the values that are finite.
    template <class T>
    void add(std::span<const T> values, Interval range);
    void add(double value, std::uint64_t times);
    void add(const HistogramBuilder &other);

    Histogram result() const;

private:
    static constexpr std::size_t binCount = 256;
    /// Counting in turns, so that a run of equal values does not wait for one counter.
    static constexpr std::size_t laneCount = 4;
    using Bin = std::array<std::uint64_t, laneCount>;

    /// False if nothing of the range is in the window.
    bool widenTo(Interval range);
    void addRebinned(const Histogram &narrower);
    double binOf(double value) const;

    Precision m_precision;
    std::optional<Interval> m_window;
    std::optional<Interval> m_range;
    int m_exponent = 0;
    std::vector<Bin> m_bins; // with one more, for what is left out
    std::vector<std::int32_t> m_found;
};

} // namespace smith
