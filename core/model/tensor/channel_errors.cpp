#include "core/model/tensor/channel_errors.h"

#include "core/model/tensor/plane.h"

#include <cmath>
#include <set>

namespace smith {
namespace {

void raiseToTypicalScale(std::span<ChannelError> channels)
{
    std::vector<double> scales(std::from_range,
                               channels | std::views::transform(&ChannelError::scale));
    std::erase(scales, 0);
    if (scales.empty())
        return;
    const auto quartile = scales.begin() + (std::ssize(scales) / 4);
    std::ranges::nth_element(scales, quartile);
    for (ChannelError &channel : channels)
        channel.scale = std::max(channel.scale, *quartile);
}

} // namespace

Result<std::vector<ChannelError>> channelErrors(const TensorData &before, const TensorData &after)
{
    constexpr std::uint64_t elementsAtOnce = 1U << 16U;
    constexpr std::int64_t mostChannels = 1 << 20;
    const Dims &dims = before.dims;
    std::vector<ChannelError> all;
    if (dims.empty())
        return all;
    for (const std::size_t axis : std::set{std::min(1UZ, dims.size() - 1), dims.size() - 1}) {
        if (dims[axis] < 2 || dims[axis] > mostChannels)
            continue;
        std::vector<ChannelError> channels(static_cast<std::size_t>(dims[axis]));
        const std::uint64_t stride = strideOf(dims, axis);
        std::vector<double> olds;
        std::vector<double> news;
        for (std::uint64_t first = 0; first < before.count(); first += olds.size()) {
            olds.resize(std::min(elementsAtOnce, before.count() - first));
            news.resize(olds.size());
            TRY(before.readNumbers(first, olds));
            TRY(after.readNumbers(first, news));
            for (std::size_t index = 0; index < olds.size(); ++index) {
                const double error = std::abs(news[index] - olds[index]);
                if (!std::isfinite(error))
                    continue;
                ChannelError &channel = channels[(first + index) / stride % channels.size()];
                channel.error = std::max(channel.error, error);
                channel.scale = std::max(channel.scale, std::abs(olds[index]));
                ++channel.elements;
            }
        }
        raiseToTypicalScale(channels);
        all.append_range(channels);
    }
    return all;
}

} // namespace smith
