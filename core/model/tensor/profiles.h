// Streaming summaries of where in a numeric tensor its values lie.
#pragma once

#include "core/model/tensor/histogram.h"
#include "core/model/tensor/plane.h"

#include <cmath>

namespace smith {

struct ChannelRanges
{
    std::uint64_t channels = 0;
    std::uint64_t channelsPerBand = 1; // more than one where there are too many to draw
    std::vector<Interval> bands;       // of the finite values; lowest above highest if none
};

Result<ChannelRanges> channelRangesOf(const TensorData &data, std::size_t axis,
                                      const Progress &progress = {});

/// Keeps a NaN, or else what is furthest from zero, so that no outlier is lost.
inline void keepStrongest(double &kept, double value)
{
    if (std::isnan(value) || std::abs(value) > std::abs(kept))
        kept = value;
}

struct HeatMap
{
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::uint64_t rowsPerCell = 1;
    std::uint64_t columnsPerCell = 1;
    std::vector<double> cells; // the strongest element of each
};

/// The map has at most `mostCells` on each side.
Result<HeatMap> heatMapOf(const TensorData &data, const Plane &plane, std::size_t mostCells,
                          const Progress &progress = {});

} // namespace smith
