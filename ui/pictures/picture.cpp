#include "ui/pictures/picture.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "ui/canvas/painter_surface.h"
#include "ui/pictures/svg_surface.h"
#include "ui/widgets/plain_text.h"

#include <QBuffer>
#include <QFile>
#include <QPdfWriter>

namespace smith {
namespace {

constexpr double longestBitmapSide = 32767; // of Qt's rasteriser, and of most viewers
constexpr double mostBitmapPixels = 256e6;
constexpr double longestPdfSide = 14400; // in points, for PDF readers

void paintPicture(Surface &surface, const Scene &scene, const Marks &marks, const QRectF &area,
                  const PictureStyle &style)
{
    const Theme &theme = style.isDark ? Theme::dark() : Theme::light();
    if (!style.isTransparent)
        surface.box(area.adjusted(-2, -2, 2, 2), 0, theme.isDark ? canvasColor(theme) : theme.base);
    paintScene(surface, scene, marks, theme, area, fullDetail);
}

} // namespace

Result<PictureFormat> pictureFormatOf(const Path &path)
{
    const std::string extension = lowered(pathToText(path.extension()));
    for (const auto &[name, format] : {std::pair{".png", PictureFormat::Png},
                                       {".svg", PictureFormat::Svg},
                                       {".pdf", PictureFormat::Pdf}}) {
        if (extension == name)
            return format;
    }
    return fail(ErrorCode::Usage, "{}: a picture is a .svg, .png or .pdf file", shownPath(path));
}

Result<> checkPictureSize(QSizeF area, const PictureStyle &style)
{
    const double largest = std::min(longestBitmapSide / std::max(area.width(), area.height()),
                                    std::sqrt(mostBitmapPixels / (area.width() * area.height())));
    if (style.format != PictureFormat::Png || style.scale <= largest)
        return {};
    return fail(ErrorCode::Refused,
                "the picture would be {:.0f} × {:.0f} pixels, too large for a bitmap; use SVG or "
                "PDF, fold groups or select a part{}",
                area.width() * style.scale, area.height() * style.scale,
                largest >= 0.1
                    ? formatted(", or use a scale of at most {}", std::floor(largest * 100) / 100)
                    : "");
}

Result<std::string> renderPicture(const Scene &scene, const Marks &marks, const QRectF &area,
                                  const PictureStyle &style)
{
    TRY(checkPictureSize(area.size(), style));
    if (style.format == PictureFormat::Svg) {
        SvgSurface surface(area, style.scale);
        paintPicture(surface, scene, marks, area, style);
        return std::move(surface).finish();
    }
    const auto paintOn = [&](QPaintDevice &device, double scale) {
        QPainter painter(&device);
        PainterSurface surface(painter, area, scale);
        paintPicture(surface, scene, marks, area, style);
    };
    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    if (style.format == PictureFormat::Pdf) {
        // A page has a largest size, but the drawing loses nothing by shrinking to it.
        const double points =
            std::min(style.scale * 0.75, longestPdfSide / std::max(area.width(), area.height()));
        QPdfWriter writer(&buffer);
        writer.setCreator("Onnxsmith");
        writer.setResolution(720);
        const QSizeF page = (area.size() * points).expandedTo({3, 3});
        writer.setPageLayout(
            {QPageSize(QSize(qCeil(page.width() - 1e-6), qCeil(page.height() - 1e-6)), {},
                       QPageSize::ExactMatch),
             QPageLayout::Portrait,
             {}});
        paintOn(writer, points * 10);
    } else {
        QImage image(qCeil(area.width() * style.scale), qCeil(area.height() * style.scale),
                     QImage::Format_ARGB32_Premultiplied);
        if (image.isNull())
            return fail(ErrorCode::Refused,
                        "there is not enough memory for the bitmap; use SVG or PDF");
        image.fill(Qt::transparent);
        paintOn(image, style.scale);
        image.save(&buffer, "PNG");
    }
    return buffer.data().toStdString();
}

Result<> writePicture(std::string_view bytes, const Path &path, const Storage &model)
{
    return writeDerivedFile(bytes, path, FileKind::Picture, model);
}

} // namespace smith
