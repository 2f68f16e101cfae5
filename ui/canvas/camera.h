// Which part of a scene a view shows.
#pragma once

#include <QRectF>

#include <algorithm>

namespace smith {

struct Camera
{
    static constexpr double largestZoom = 3;

    QPointF centre;
    double zoom = 1;

    QRectF area(QSizeF view) const { return {centre - (middleOf(view) / zoom), view / zoom}; }
    QPointF toScene(QPointF point, QSizeF view) const
    {
        return centre + ((point - middleOf(view)) / zoom);
    }
    QPointF toView(QPointF point, QSizeF view) const
    {
        return ((point - centre) * zoom) + middleOf(view);
    }
    /// Moves so that a point of the scene is at a point of the view.
    void pin(QPointF scenePoint, QPointF viewPoint, QSizeF view)
    {
        centre += scenePoint - toScene(viewPoint, view);
    }

    static double zoomToFit(const QRectF &bounds, QSizeF view)
    {
        constexpr double margin = 56;
        return std::min({1.0, std::max(view.width() - margin, 10.0) / std::max(bounds.width(), 1.0),
                         std::max(view.height() - margin, 10.0) / std::max(bounds.height(), 1.0)});
    }

private:
    static QPointF middleOf(QSizeF view) { return {view.width() / 2, view.height() / 2}; }
};

} // namespace smith
