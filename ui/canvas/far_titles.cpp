#include "ui/canvas/far_titles.h"

#include "ui/canvas/scene_painter.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QPainter>

namespace smith {

void paintFarTitles(QPainter &painter, const Scene &scene, const Camera &camera, QSizeF view)
{
    constexpr double height = 17;
    if (camera.zoom >= titleScale)
        return;
    const auto isSmall = [&](const QRectF &bounds) {
        return std::min(bounds.width(), bounds.height()) * camera.zoom < 3 * height;
    };
    std::vector<QRectF> taken;
    const auto paintTitle = [&](const QRectF &place, const std::string &title) {
        const Theme &theme = Theme::current();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setFont(sceneFont(TextStyle::Body));
        painter.setPen(theme.border);
        painter.setBrush(theme.base);
        painter.drawRoundedRect(taken.emplace_back(place).translated(0.5, 0.5), 4, 4);
        painter.setPen(theme.dim);
        painter.drawText(place, Qt::AlignCenter, toQt(title));
    };
    scene.frameIndex.query(camera.area(view), isSmall, [&](Index frame, Index, const QRectF &rect) {
        if (isSmall(rect))
            return;
        const std::string &title = scene.frameTitles[frame];
        QRectF place(camera.toView(rect.topLeft(), view).toPoint(),
                     QSizeF(std::ceil(scene.widths.of(title, TextStyle::Body)) + 12, height));
        // Outer frames come first, so the titles of nested ones stack below theirs.
        for (const QRectF &other : taken) {
            if (other.intersects(place))
                place.moveTop(other.bottom() + 1);
        }
        if (place.bottom() < 0 || place.width() > rect.width() * camera.zoom ||
            place.bottom() > camera.toView(rect.center(), view).y())
            return;
        paintTitle(place, title);
    });
    // A folded group keeps its title for as long as that covers no other.
    constexpr double farthest = 0.08;
    if (camera.zoom < farthest)
        return;
    constexpr std::size_t mostTitles = 200;
    scene.boxIndex.query(camera.area(view), [&](Index box) {
        if (scene.faces[box].look != CardFace::Look::Group || taken.size() > mostTitles)
            return;
        const std::string &title = scene.faces[box].title;
        QRectF place(0, 0, std::ceil(scene.widths.of(title, TextStyle::Body)) + 12, height);
        place.moveCenter(camera.toView(scene.arrangement.boxes[box].rect.center(), view).toPoint());
        if (std::ranges::none_of(taken,
                                 [&](const QRectF &other) { return other.intersects(place); }))
            paintTitle(place, title);
    });
}

} // namespace smith
