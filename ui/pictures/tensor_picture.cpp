#include "ui/pictures/tensor_picture.h"

#include "core/model/tensor/picture_layout.h"
#include "core/model/tensor/plane.h"

#include <cmath>

namespace smith {
namespace {

// A batch of one before a height and a width reads as one channel.
std::optional<PictureLayout> layoutToShow(const TensorData &data)
{
    constexpr std::int64_t shortestSide = 8;
    const auto layout = data.bytes && data.count() > 0 && data.type->partCount() == 1
                            ? pictureLayoutOf(data.dims)
                            : std::nullopt;
    if (!layout || data.dims.size() == 2)
        return std::nullopt;
    const auto [shorter, longer] = std::minmax(data.dims[layout->height], data.dims[layout->width]);
    return shorter >= shortestSide && longer <= 8 * shorter && shorter * longer <= mostPixels &&
                   data.count() <= 4 * mostPixels
               ? layout
               : std::nullopt;
}

QRgb classColor(std::int64_t index)
{
    // The golden angle keeps neighbouring classes far apart.
    return index <= 0 ? qRgb(24, 26, 32)
                      : QColor::fromHsv(static_cast<int>(index % 360 * 137 % 360), 170, 235).rgb();
}

} // namespace

bool looksLikePicture(const TensorData &data)
{
    return layoutToShow(data).has_value();
}

Result<QImage> pictureOfTensor(const TensorData &data, const Progress &progress)
{
    const auto layout = layoutToShow(data);
    if (!layout)
        return fail(ErrorCode::Refused, "this is no picture");
    const std::size_t channelAxis = layout->channels.value_or(0);
    const auto channels = static_cast<std::size_t>(data.dims[channelAxis]);
    QImage image(static_cast<int>(data.dims[layout->width]),
                 static_cast<int>(data.dims[layout->height]), QImage::Format_RGB32);
    std::vector<double> numbers(channels * static_cast<std::size_t>(image.width()) *
                                static_cast<std::size_t>(image.height()));
    TRY(data.readNumbers(0, numbers));
    std::ranges::replace_if(numbers, [](double number) { return !std::isfinite(number); }, 0);
    auto [lowest, highest] = std::ranges::minmax(numbers);
    const bool holdsClasses =
        channels == 1 && data.type->isInteger() && (data.type->bits > 8 || highest < 64);
    if (lowest >= 0 && highest <= 255 && (highest <= 1 || highest > 64))
        std::tie(lowest, highest) = std::pair(0.0, highest <= 1 ? 1.0 : 255.0);

    const std::uint64_t pixelStride = strideOf(data.dims, layout->width);
    const std::uint64_t channelStride = strideOf(data.dims, channelAxis);
    for (std::size_t pixel = 0; QRgb &color : std::span(reinterpret_cast<QRgb *>(image.bits()),
                                                        numbers.size() / channels)) {
        const auto at = [&, start = pixel++ * pixelStride](std::size_t channel) {
            return numbers[start + (channel * channelStride)];
        };
        const auto level = [&](std::size_t channel) {
            return highest > lowest
                       ? qRound(255 * (at(channel % channels) - lowest) / (highest - lowest))
                       : 0;
        };
        if (holdsClasses)
            color = classColor(static_cast<std::int64_t>(std::clamp(at(0), -1.0, 1e9)));
        else if (channels == 1 || channels == 3 || channels == 4)
            color = qRgb(level(0), level(1), level(2));
        else
            color = classColor(static_cast<std::int64_t>(
                std::ranges::max(std::views::iota(0UZ, channels), {}, at)));
    }
    TRY(progress.advance(0, 0));
    return image;
}

QImage pictureAmong(const RunInputs &inputs, const Progress &progress)
{
    const auto found = std::ranges::find_if(inputs.values, [&](const NamedValue &input) {
        return inputs.files.contains(input.name) && looksLikePicture(input.value.tensor);
    });
    return found != inputs.values.end()
               ? pictureOfTensor(found->value.tensor, progress).value_or(QImage())
               : QImage();
}

} // namespace smith
