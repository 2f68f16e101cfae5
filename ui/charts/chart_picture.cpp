#include "ui/charts/chart_picture.h"

#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace smith {

std::string chartPicture(QWidget &chart, const QString &title, PictureFormat format)
{
    const QMargins margins(16, 44, 16, 16);
    const QRect page(QPoint(), chart.size().grownBy(margins));
    const auto paintOn = [&](QPaintDevice &device) {
        QPainter painter(&device);
        painter.fillRect(page, Theme::current().base);
        painter.setFont(scaledFont(1.05, QFont::DemiBold));
        painter.setPen(Theme::current().text);
        const QRect heading(22, 0, page.width() - 44, margins.top());
        painter.drawText(heading, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(title, Qt::ElideMiddle, heading.width()));
        // Without the marks of the keyboard's focus.
        const bool hadFocus = chart.hasFocus();
        chart.clearFocus();
        chart.render(&painter, {margins.left(), margins.top()}, {}, {});
        if (hadFocus)
            chart.setFocus();
    };
    QBuffer buffer;
    buffer.open(QBuffer::WriteOnly);
    if (format == PictureFormat::Svg) {
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setResolution(chart.logicalDpiX());
        generator.setSize(page.size());
        generator.setViewBox(page);
        paintOn(generator);
    } else if (format == PictureFormat::Pdf) {
        QPdfWriter writer(&buffer);
        writer.setResolution(chart.logicalDpiX());
        writer.setPageLayout({QPageSize(QSizeF(page.size()) / chart.logicalDpiX(), QPageSize::Inch,
                                        {}, QPageSize::ExactMatch),
                              QPageLayout::Portrait,
                              {}});
        paintOn(writer);
    } else {
        QImage image(page.size() * 2, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        paintOn(image);
        image.save(&buffer, "PNG");
    }
    return buffer.data().toStdString();
}

void saveChartPicture(QWidget &chart, const QString &title, const Storage &model,
                      const std::function<void(const QString &)> &announce)
{
    askForNewFile(&chart, "Save the chart", model.path.parent_path(), title,
                  {"PNG pictures (*.png)", "SVG pictures (*.svg)", "PDF documents (*.pdf)"},
                  [&chart, title, model, announce](const Path &path, const QString &) {
                      const auto written =
                          pictureFormatOf(path).and_then([&](PictureFormat format) {
                              return writePicture(chartPicture(chart, title, format), path, model);
                          });
                      if (written)
                          announce("Saved " + pathText(path.filename()));
                      else
                          tell(chart.window(), "The picture was not saved",
                               asSentence(written.error().message));
                  });
}

} // namespace smith
