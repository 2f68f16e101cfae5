#include "ui/pictures/picture_decoder.h"

#include "core/system/process.h"
#include "ui/widgets/plain_text.h"

#include <QCoreApplication>
#include <QImageReader>

namespace smith {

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

} // namespace smith
