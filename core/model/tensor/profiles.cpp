#include "core/model/tensor/profiles.h"

#include <cmath>

namespace smith {
namespace {

constexpr std::uint64_t numbersPerRead = 1U << 15U;
constexpr std::uint64_t mostBands = 1024;

std::uint64_t dividedUp(std::uint64_t count, std::uint64_t divisor)
{
    return (count + divisor - 1) / divisor;
}

} // namespace

Result<ChannelRanges> channelRangesOf(const TensorData &data, std::size_t axis,
                                      const Progress &progress)
{
    const std::uint64_t total = data.count();
    if (total == 0)
        return ChannelRanges();
    ChannelRanges ranges{data.dims.empty() ? 1 : static_cast<std::uint64_t>(data.dims[axis])};
    const std::uint64_t run = data.dims.empty() ? 1 : strideOf(data.dims, axis);
    ranges.channelsPerBand = dividedUp(ranges.channels, mostBands);
    ranges.bands.assign(dividedUp(ranges.channels, ranges.channelsPerBand), {HUGE_VAL, -HUGE_VAL});

    const std::uint64_t period = run * ranges.channels;
    const std::uint64_t bandLength = run * ranges.channelsPerBand;
    std::vector<double> numbers;
    for (std::uint64_t first = 0; first < total; first += numbersPerRead) {
        numbers.resize(std::min(numbersPerRead, total - first));
        TRY(data.readNumbers(first, numbers));
        for (std::size_t at = 0; at < numbers.size();) {
            const std::uint64_t place = (first + at) % period;
            const std::size_t length =
                std::min({bandLength - (place % bandLength), period - place, numbers.size() - at});
            Interval &band = ranges.bands[place / bandLength];
            for (const double value :
                 std::span(numbers).subspan(std::exchange(at, at + length), length)) {
                if (std::isfinite(value))
                    band = {std::min(band.lowest, value), std::max(band.highest, value)};
            }
        }
        TRY(progress.advance(first, total));
    }
    return ranges;
}

Result<HeatMap> heatMapOf(const TensorData &data, const Plane &plane, std::size_t mostCells,
                          const Progress &progress)
{
    if (plane.rows == 0)
        return HeatMap();
    HeatMap map{0, 0, dividedUp(plane.rows, mostCells), dividedUp(plane.columns, mostCells)};
    map.rows = dividedUp(plane.rows, map.rowsPerCell);
    map.columns = dividedUp(plane.columns, map.columnsPerCell);
    map.cells.resize(map.rows * map.columns);

    struct Direction
    {
        std::uint64_t size;
        std::uint64_t stride;
        std::uint64_t perCell;
        std::size_t cellStride;
    };
    Direction outer{plane.rows, plane.rowStride, map.rowsPerCell, map.columns};
    Direction inner{plane.columns, plane.columnStride, map.columnsPerCell, 1};
    if (inner.size == 1 || (outer.size > 1 && outer.stride < inner.stride))
        std::swap(outer, inner);

    // Reading what lies between is cheaper than a read for each, up to about a page.
    const std::uint64_t stride = std::max<std::uint64_t>(inner.stride, 1);
    const std::uint64_t perRead = stride > 1024 ? 1 : numbersPerRead / stride;
    std::vector<double> numbers;
    for (std::uint64_t line = 0; line < outer.size; ++line) {
        for (std::uint64_t first = 0; first < inner.size; first += perRead) {
            const std::uint64_t end = std::min(first + perRead, inner.size);
            numbers.resize(((end - first - 1) * stride) + 1);
            TRY(data.readNumbers(plane.first + (line * outer.stride) + (first * stride), numbers));
            for (std::uint64_t at = first; at < end;) {
                const std::uint64_t cell = at / inner.perCell;
                double &kept = map.cells[(line / outer.perCell * outer.cellStride) +
                                         (cell * inner.cellStride)];
                for (const std::uint64_t stop = std::min(end, (cell + 1) * inner.perCell);
                     at < stop; ++at)
                    keepStrongest(kept, numbers[(at - first) * stride]);
            }
            TRY(progress.advance((line * inner.size) + first, outer.size * inner.size));
        }
    }
    return map;
}

} // namespace smith
