// Draws with a QPainter, relative to a corner of the scene: a long chain is millions of pixels
// tall, which the rasteriser's fixed-point numbers cannot hold.
#pragma once

#include "ui/canvas/surface.h"

#include <QPainter>

namespace smith {

class PainterSurface final : public Surface
{
public:
    /// `area` of the scene lands at the painter's origin, `scale` times as large.
    PainterSurface(QPainter &painter, const QRectF &area, double scale);

    void box(const QRectF &rect, double radius, const QColor &fill, const QColor &outline,
             double lineWidth) override;
    void cap(const QRectF &rect, double radius, const QColor &fill) override;
    void wire(const Arrangement::Wire &wire, Flow flow, const QColor &color,
              double lineWidth) override;
    void polygon(std::span<const QPointF> corners, const QColor &fill) override;
    void text(QPointF anchor, Qt::AlignmentFlag side, std::string_view text, TextStyle style,
              const QColor &color) override;

private:
    QPointF mapped(QPointF point) const { return (point - m_area.topLeft()) * m_scale; }
    QRectF mapped(const QRectF &rect) const
    {
        return {mapped(rect.topLeft()), mapped(rect.bottomRight())};
    }
    QPointF clamped(QPointF point) const
    {
        return {std::clamp(point.x(), m_reach.left(), m_reach.right()),
                std::clamp(point.y(), m_reach.top(), m_reach.bottom())};
    }
    void setSmooth(bool isSmooth);
    void setPen(const QColor &color, double lineWidth);

    QPainter &m_painter;
    QRectF m_area;
    QRectF m_reach; // the area with a margin; what lies beyond is cut off
    double m_scale;
    bool m_isSmooth = true;
    bool m_isRaster;
    std::array<QFont, 3> m_fonts;
};

} // namespace smith
