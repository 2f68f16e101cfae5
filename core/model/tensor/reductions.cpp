#include "core/model/tensor/reductions.h"

#include "core/base/system/processor.h"

#include <bit>
#include <cmath>
#include <limits>

namespace smith {
namespace {

template <class T>
[[gnu::always_inline]] inline Extremes extremesLoop(std::span<const T> values)
{
    constexpr T largest = std::numeric_limits<T>::max();
    T lowest = largest;
    T highest = -largest;
    std::uint32_t zeros = 0;
    std::uint32_t nans = 0;
    std::uint32_t notFinite = 0;
    const T *items = values.data();
#pragma omp simd simdlen(16) reduction(min : lowest) reduction(max : highest)                      \
    reduction(+ : zeros, nans, notFinite)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const T value = items[index];
        const bool isFinite = std::abs(value) <= largest;
        const T low = isFinite ? value : largest;
        const T high = isFinite ? value : -largest;
        lowest = low < lowest ? low : lowest;
        highest = high > highest ? high : highest;
        zeros += value == 0 ? 1 : 0;
        nans += std::isnan(value) ? 1 : 0;
        notFinite += isFinite ? 0 : 1;
    }
    return {lowest, highest, zeros, nans, notFinite};
}

template <class T>
[[gnu::always_inline]] inline Sums sumsLoop(std::span<const T> values, double scale, double shift)
{
    double sum = 0;
    double squares = 0;
    const T *items = values.data();
#pragma omp simd simdlen(16) reduction(+ : sum, squares)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double value = items[index];
        const double offset =
            std::abs(value) <= std::numeric_limits<double>::max() ? (value * scale) - shift : 0;
        sum += offset;
        squares += offset * offset;
    }
    return {sum, squares};
}

template <class T>
[[gnu::always_inline]] inline void binsLoop(std::span<const T> values, const BinRule &rule,
                                            std::int32_t *bins)
{
    const auto lowest = static_cast<T>(rule.lowest);
    const auto highest = static_cast<T>(rule.highest);
    const auto scale = static_cast<T>(rule.scale);
    const auto first = static_cast<T>(rule.first);
    const auto outside = static_cast<T>(rule.outside);
    const T *items = values.data();
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const T value = items[index];
        const T bin = std::floor(value * scale) - first;
        bins[index] =
            static_cast<std::int32_t>(value >= lowest && value <= highest ? bin : outside);
    }
}

} // namespace

FOR_EACH_PROCESSOR Extremes extremesOf(std::span<const float> values)
{
    return extremesLoop(values);
}

FOR_EACH_PROCESSOR Extremes extremesOf(std::span<const double> values)
{
    return extremesLoop(values);
}

FOR_EACH_PROCESSOR Sums sumsOf(std::span<const float> values, double scale, double shift)
{
    return sumsLoop(values, scale, shift);
}

FOR_EACH_PROCESSOR Sums sumsOf(std::span<const double> values, double scale, double shift)
{
    return sumsLoop(values, scale, shift);
}

FOR_EACH_PROCESSOR std::optional<std::pair<Extremes, Sums>>
summaryOfFinite(std::span<const float> values, double shift)
{
    // Integers in the floats' order, since their minimum is one instruction and that of floats two.
    const auto ordered = [](std::int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; };
    std::int32_t lowest = INT32_MAX;
    std::int32_t highest = INT32_MIN;
    std::uint32_t zeros = 0;
    double sum = 0;
    double squares = 0;
    const float *items = values.data();
#pragma omp simd simdlen(16) reduction(min : lowest) reduction(max : highest)                      \
    reduction(+ : zeros, sum, squares)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const float value = items[index];
        const std::int32_t key = ordered(std::bit_cast<std::int32_t>(value));
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
        zeros += value == 0 ? 1 : 0;
        const double offset = value - shift;
        sum += offset;
        squares += offset * offset;
    }
    if (!std::isfinite(squares))
        return std::nullopt;
    return std::pair(Extremes{std::bit_cast<float>(ordered(lowest)),
                              std::bit_cast<float>(ordered(highest)), zeros},
                     Sums{sum, squares});
}

FOR_EACH_PROCESSOR void findBins(std::span<const float> values, const BinRule &rule,
                                 std::int32_t *bins)
{
    binsLoop(values, rule, bins);
}

FOR_EACH_PROCESSOR void findBins(std::span<const double> values, const BinRule &rule,
                                 std::int32_t *bins)
{
    binsLoop(values, rule, bins);
}

} // namespace smith
