// A small picture of the scene in a corner of the canvas. Where the scene is too long to fit at a
// useful size, it scrolls along with the view.
#pragma once

#include "ui/canvas/camera.h"
#include "ui/canvas/scene_painter.h"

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
    void paint(QPainter &painter, const Scene &scene, const Marks &marks,
               const QRectF &shown) const;
};

} // namespace smith
