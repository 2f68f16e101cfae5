// The inner loops of statistics. Each is compiled for several instruction sets, and the best that
// the processor has is chosen when the program starts.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace smith {

struct Extremes
{
    double lowest = 0; // of the finite values; above `highest` if there are none
    double highest = 0;
    std::uint32_t zeros = 0;
    std::uint32_t nans = 0;
    std::uint32_t notFinite = 0;
};

Extremes extremesOf(std::span<const float> values);
Extremes extremesOf(std::span<const double> values);

struct Sums
{
    double values = 0;
    double squares = 0;
};

/// The sums of `x * scale - shift`, over the finite values.
Sums sumsOf(std::span<const float> values, double scale, double shift);
Sums sumsOf(std::span<const double> values, double scale, double shift);

/// Both in one faster pass, with a scale of 1. Nothing unless all the values are finite.
std::optional<std::pair<Extremes, Sums>> summaryOfFinite(std::span<const float> values,
                                                         double shift);

/// A value from `lowest` to `highest` goes into bin `floor(x * scale) - first`, any other into
/// `outside`.
struct BinRule
{
    double lowest = 0;
    double highest = 0;
    double scale = 1;
    double first = 0;
    std::int32_t outside = 0;
};

void findBins(std::span<const float> values, const BinRule &rule, std::int32_t *bins);
void findBins(std::span<const double> values, const BinRule &rule, std::int32_t *bins);

} // namespace smith
