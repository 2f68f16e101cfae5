// Writes a scene as SVG: plain shapes, and each label as one <text>.
#pragma once

#include "ui/canvas/surface.h"

namespace smith {

class SvgSurface final : public Surface
{
public:
    SvgSurface(const QRectF &area, double scale);

    std::string finish() &&;

    void box(const QRectF &rect, double radius, const QColor &fill, const QColor &outline,
             double lineWidth) override;
    void cap(const QRectF &rect, double radius, const QColor &fill) override;
    void wire(const Arrangement::Wire &wire, Flow flow, const QColor &color,
              double lineWidth) override;
    void polygon(std::span<const QPointF> corners, const QColor &fill) override;
    void text(QPointF anchor, Qt::AlignmentFlag side, std::string_view text, TextStyle style,
              const QColor &color) override;

private:
    std::string pair(QPointF point) const;

    QPointF m_origin;
    std::string m_svg;
};

} // namespace smith
