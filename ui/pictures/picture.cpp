#include "ui/pictures/picture.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "ui/canvas/painter_surface.h"
#include "ui/canvas/sheet_painter.h"
#include "ui/pictures/svg_surface.h"
#include "ui/pictures/web_page.h"
#include "ui/widgets/plain_text.h"

#include <QBuffer>
#include <QFile>
#include <QPdfWriter>

namespace smith {
namespace {

constexpr double longestBitmapSide = 32767; // of Qt's rasteriser, and of most viewers
constexpr double mostBitmapPixels = 256e6;
constexpr double longestPdfSide = 14400; // in points, for PDF readers

Result<> checkBitmapSize(QSizeF size, double scale)
{
    const double largest =
        scale * std::min(longestBitmapSide / std::max(size.width(), size.height()),
                         std::sqrt(mostBitmapPixels / (size.width() * size.height())));
    if (scale <= largest)
        return {};
    return fail(ErrorCode::Refused,
                "the picture would be {:.0f} × {:.0f} pixels, too large for a bitmap; use SVG or "
                "PDF, fold groups or select a part{}",
                size.width(), size.height(),
                largest >= 0.1
                    ? formatted(", or use a scale of at most {}", std::floor(largest * 100) / 100)
                    : "");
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

Result<PictureFormat> figureFormatOf(const Path &path)
{
    if (const std::string extension = lowered(pathToText(path.extension()));
        extension == ".html" || extension == ".htm")
        return PictureFormat::Html;
    return pictureFormatOf(path).or_else([&](const Error &) -> Result<PictureFormat> {
        return fail(ErrorCode::Usage, "{}: a figure is a .svg, .png, .pdf or .html file",
                    shownPath(path));
    });
}

void paintPicture(Surface &surface, const DrawnFigure &drawn, bool isTransparent)
{
    const Sheet &sheet = *drawn.scene->sheet;
    if (!isTransparent)
        surface.box(sheet.rect.adjusted(-2, -2, 2, 2), 0, paperColor(themeOf(sheet)));
    paintSheet(surface, *drawn.scene, drawn.marks, sheet.rect, fullDetail);
}

QSizeF pictureSize(const FigureDrawer &drawer, PictureFormat format)
{
    const Sheet &sheet = *drawer.drawn().scene->sheet;
    const bool isScaled = format == PictureFormat::Png || drawer.figure().width().empty();
    return sheet.rect.size() * sheet.scale * (isScaled ? drawer.figure().scale() : 1);
}

Result<std::string> renderPicture(const FigureDrawer &drawer, PictureFormat format,
                                  std::string_view title)
{
    if (format == PictureFormat::Html)
        return webPageOf(drawer, title);
    const QRectF &area = drawer.drawn().scene->sheet->rect;
    const QSizeF size = pictureSize(drawer, format);
    const double scale = size.width() / area.width();
    if (format == PictureFormat::Svg) {
        SvgSurface surface(area, scale);
        paintPicture(surface, drawer.drawn(), drawer.figure().transparent());
        return std::move(surface).finish();
    }

    const auto paintOn = [&](QPaintDevice &device, double factor) {
        QPainter painter(&device);
        PainterSurface surface(painter, area, factor);
        paintPicture(surface, drawer.drawn(), drawer.figure().transparent());
    };
    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    if (format == PictureFormat::Pdf) {
        // A page has a largest size, but the drawing loses nothing by shrinking to it.
        const double points =
            std::min(scale * 0.75, longestPdfSide / std::max(area.width(), area.height()));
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
        TRY(checkBitmapSize(size, drawer.figure().scale()));
        QImage image(qCeil(size.width() - 1e-6), qCeil(size.height() - 1e-6),
                     QImage::Format_ARGB32_Premultiplied);
        if (image.isNull())
            return fail(ErrorCode::Refused,
                        "there is not enough memory for the bitmap; use SVG or PDF");
        image.fill(Qt::transparent);
        paintOn(image, scale);
        // So that a word processor gives it the width that was asked for.
        const int dotsPerMetre =
            qRound(96 / 0.0254 * (drawer.figure().width().empty() ? 1 : drawer.figure().scale()));
        image.setDotsPerMeterX(dotsPerMetre);
        image.setDotsPerMeterY(dotsPerMetre);
        image.save(&buffer, "PNG");
    }
    return buffer.data().toStdString();
}

Result<> writePicture(std::string_view bytes, const Path &path, const Storage &model)
{
    return writeDerivedFile(bytes, path, FileKind::Picture, model);
}

} // namespace smith
