#include "ui/canvas/minimap.h"

#include "ui/canvas/painter_surface.h"

#include <QPixmapCache>

namespace smith {
namespace {

// Its round corners take longer to draw than the map on it.
QPixmap backdrop(QSizeF size, double pixelRatio, const Theme &theme)
{
    const QString key = QString("minimap %1 %2 %3 %4")
                            .arg(size.width())
                            .arg(size.height())
                            .arg(pixelRatio)
                            .arg(theme.isDark);
    QPixmap pixmap;
    if (!QPixmapCache::find(key, &pixmap)) {
        pixmap = QPixmap(((size + QSizeF(2, 2)) * pixelRatio).toSize());
        pixmap.setDevicePixelRatio(pixelRatio);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme.isDark ? theme.faint : theme.border);
        painter.setBrush(theme.base);
        painter.drawRoundedRect(QRectF({0.5, 0.5}, size), 6, 6);
        painter.end();
        QPixmapCache::insert(key, pixmap);
    }
    return pixmap;
}

} // namespace

Minimap Minimap::of(const Scene &scene, const Camera &camera, QSizeF view)
{
    const QRectF bounds = scene.arrangement.bounds.adjusted(-60, -60, 60, 60);
    const QRectF shown = camera.area(view);
    const bool isDown = scene.arrangement.flow == Flow::TopDown;
    if (shown.contains(scene.arrangement.bounds) || view.width() < 300 || view.height() < 260)
        return {};
    const QSizeF size = isDown ? QSizeF(84, std::min(220.0, view.height() / 2))
                               : QSizeF(std::min(260.0, view.width() / 2), 76);
    const double wholeScale =
        std::min(size.width() / bounds.width(), size.height() / bounds.height());
    const double acrossScale =
        isDown ? size.width() / bounds.width() : size.height() / bounds.height();
    const double scale =
        std::min(0.12, std::max(wholeScale, std::min(acrossScale, camera.zoom / 40)));

    const auto startOf = [](double first, double length, double room, double centre) {
        return length <= room
                   ? first - ((room - length) / 2)
                   : first + (std::clamp((centre - first) / length, 0.0, 1.0) * (length - room));
    };
    const QSizeF room = size / scale;
    return {
        {QPointF(view.width() - size.width() - 12.5, view.height() - size.height() - 12.5), size},
        {QPointF(startOf(bounds.left(), bounds.width(), room.width(), camera.centre.x()),
                 startOf(bounds.top(), bounds.height(), room.height(), camera.centre.y())),
         room},
        scale};
}

void Minimap::paint(QPainter &painter, const Scene &scene, const Marks &marks,
                    const QRectF &shown) const
{
    if (rect.isEmpty())
        return;
    const Theme &theme = Theme::current();
    painter.save();
    painter.drawPixmap(rect.topLeft() - QPointF(0.5, 0.5),
                       backdrop(rect.size(), painter.device()->devicePixelRatio(), theme));
    painter.setClipRect(rect.adjusted(2, 2, -2, -2));
    painter.translate(rect.topLeft().toPoint());
    PainterSurface surface(painter, area, scale);
    paintScene(surface, scene, marks, theme, area, scale);
    QColor tint = theme.accent;
    tint.setAlpha(28);
    const QRectF inside = area.marginsRemoved(QMarginsF(3, 3, 3, 3) / scale);
    surface.box(shown.marginsAdded(QMarginsF(1, 1, 1, 1) / scale) & inside, 0, tint, theme.accent,
                1 / scale);
    painter.restore();
}

} // namespace smith
