// Statistics and a histogram of a numeric tensor, in one streaming pass on several cores.
#pragma once

#include "core/model/tensor/histogram.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Complex elements count by their magnitude.
struct Statistics
{
    std::uint64_t finite = 0;
    std::uint64_t zeros = 0;
    std::uint64_t nans = 0;
    std::uint64_t infinities = 0;

    // The range of the finite values, if there are any.
    Interval range;
    std::string lowestText; // exact, also past the integers that a double holds
    std::string highestText;
    double mean = 0;
    double deviation = 0; // of the population
    Histogram histogram;
};

/// `window` narrows the histogram, and nothing else.
Result<Statistics> statisticsOf(const TensorData &data, const Progress &progress = {},
                                std::optional<Interval> window = std::nullopt);

/// Names and values, in reading order.
using StatisticsText = std::vector<std::pair<std::string, std::string>>;
StatisticsText describeStatistics(const ElementType &type, const Statistics &statistics);

} // namespace smith
