#include "ui/pictures/tensor_picture.h"

#include "core/system/process.h"
#include "core/tensor/picture_layout.h"
#include "core/tensor/plane.h"
#include "ui/widgets/plain_text.h"

#include <QCoreApplication>
#include <QImageReader>

#include <cmath>

namespace smith {
namespace {

constexpr std::int64_t mostPixels = 1 << 26;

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

Result<Pixels> decodePicture(const Path &path, std::int64_t width, std::int64_t height)
{
    // A command has no application object, through which Qt would find the archive's decoders.
    if (QCoreApplication::instance() == nullptr)
        QCoreApplication::addLibraryPath(
            pathText(programFolder().parent_path() / "lib/qt6/plugins"));
    QImageReader reader(pathText(path));
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    QImage image = reader.read();
    if (image.isNull())
        return fail(ErrorCode::Unreadable, "cannot read the picture {}: {}", shownPath(path),
                    reader.errorString().toStdString());
    width = width < 0 ? image.width() : width;
    height = height < 0 ? image.height() : height;
    if (width == 0 || height == 0 || width > mostPixels / height)
        return fail(ErrorCode::Refused, "a picture cannot be made {} × {}", width, height);
    image = image.convertToFormat(QImage::Format_RGBA64)
                .scaled(static_cast<int>(width), static_cast<int>(height), Qt::IgnoreAspectRatio,
                        Qt::SmoothTransformation)
                .convertToFormat(QImage::Format_RGBA64);
    Pixels pixels{width, height};
    pixels.colors.reserve(static_cast<std::size_t>(width * height));
    const auto level = [](quint16 part) { return static_cast<float>(part) / 65535; };
    for (int row = 0; row < image.height(); ++row) {
        for (const QRgba64 color :
             std::span(reinterpret_cast<const QRgba64 *>(image.constScanLine(row)),
                       static_cast<std::size_t>(width)))
            pixels.colors.push_back({level(color.red()), level(color.green()), level(color.blue()),
                                     level(color.alpha())});
    }
    return pixels;
}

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

} // namespace smith
