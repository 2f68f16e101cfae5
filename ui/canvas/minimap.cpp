#include "ui/canvas/minimap.h"

#include "ui/canvas/painter_surface.h"

namespace smith {

Minimap Minimap::of(const Scene &scene, const Camera &camera, QSizeF view)
{
    const QRectF bounds = scene.arrangement.bounds.adjusted(-60, -60, 60, 60);
    const QRectF shown = camera.area(view);
    const bool isDown = scene.arrangement.flow == Flow::TopDown;
    if (scene.sheet || shown.contains(scene.arrangement.bounds) || view.width() < 300 ||
        view.height() < 260)
        return {};
    const QSizeF most = isDown ? QSizeF(84, std::min(220.0, view.height() / 2))
                               : QSizeF(std::min(260.0, view.width() / 2), 76);
    const double wholeScale =
        std::min(most.width() / bounds.width(), most.height() / bounds.height());
    const double acrossScale =
        isDown ? most.width() / bounds.width() : most.height() / bounds.height();
    const double scale = std::min(
        0.12, std::max(wholeScale,
                       std::min(acrossScale, std::exp2(std::round(std::log2(camera.zoom / 40))))));
    const QSizeF size = most.toSize().boundedTo((bounds.size() * scale).toSize() + QSize(20, 12));

    // By whole pixels, as the scale goes by steps, so that one picture serves many frames.
    const auto startOf = [scale](double first, double length, double room, double centre) {
        const double offset = std::clamp((centre - first) / length, 0.0, 1.0) * (length - room);
        return length <= room ? first - ((room - length) / 2)
                              : first + (std::round(offset * scale) / scale);
    };
    const QSizeF room = size / scale;
    return {
        {QPointF(view.width() - size.width() - 12.5, view.height() - size.height() - 12.5), size},
        {QPointF(startOf(bounds.left(), bounds.width(), room.width(), camera.centre.x()),
                 startOf(bounds.top(), bounds.height(), room.height(), camera.centre.y())),
         room},
        scale};
}

void MinimapPainter::paint(QPainter &painter, const Minimap &map, const Scene &scene,
                           const Marks &marks, const QRectF &shown)
{
    if (map.rect.isEmpty())
        return;
    const Theme &theme = Theme::current();
    const double ratio = painter.device()->devicePixelRatio();
    if (const Key key{map.area, map.scale * ratio, theme.isDark}; m_key != key) {
        m_key = key;
        m_picture = QPixmap(((map.rect.size() + QSizeF(1, 1)) * ratio).toSize());
        m_picture.setDevicePixelRatio(ratio);
        m_picture.fill(Qt::transparent);
        QPainter inner(&m_picture);
        PainterSurface surface(inner, map.area, map.scale);
        inner.setPen(theme.isDark ? theme.faint : theme.border);
        inner.setBrush(theme.base);
        inner.drawRoundedRect(QRectF({0.5, 0.5}, map.rect.size()), 6, 6);
        inner.setClipRect(QRectF({}, map.rect.size()).adjusted(3, 3, -2, -2));
        paintScene(surface, scene, marks, theme, map.area, map.scale);
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.drawPixmap((map.rect.topLeft() - QPointF(0.5, 0.5)).toPoint(), m_picture);
    QColor tint = theme.accent;
    tint.setAlpha(28);
    painter.setPen(theme.accent);
    painter.setBrush(tint);
    const QRectF window(map.rect.topLeft() + ((shown.topLeft() - map.area.topLeft()) * map.scale),
                        shown.size() * map.scale);
    painter.drawRect((window.adjusted(-1, -1, 1, 1) & map.rect.adjusted(3, 3, -3, -3)).toRect());
}

} // namespace smith
