// A small picture of the scene in a corner of the canvas. Where the scene is too long to fit at a
// useful size, it scrolls along with the view.
#pragma once

#include "ui/canvas/camera.h"
#include "ui/canvas/scene_painter.h"

#include <QPixmap>

class QPainter;

namespace smith {

struct Minimap
{
    QRectF rect; // in the view; empty if the whole scene shows anyway
    QRectF area; // of the scene
    double scale = 1;

    static Minimap of(const Scene &scene, const Camera &camera, QSizeF view);

    QPointF toScene(QPointF point) const
    {
        return area.topLeft() + ((point - rect.topLeft()) / scale);
    }
};

class MinimapPainter
{
public:
    void paint(QPainter &painter, const Minimap &map, const Scene &scene, const Marks &marks,
               const QRectF &shown);
    /// Call it when the scene or its marks change.
    void forget() { m_key.reset(); }

private:
    using Key = std::tuple<QRectF, double, bool>; // the area, its pixels per unit, and the theme

    std::optional<Key> m_key;
    QPixmap m_picture;
};

} // namespace smith
