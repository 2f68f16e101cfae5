// The few shapes that a scene is made of. The screen, PNG and PDF draw them with QPainter, and SVG
// writes them itself, so that a label is one whole <text>.
#pragma once

#include "ui/canvas/card_face.h"

namespace smith {

/// An invalid colour draws nothing. Coordinates are the scene's.
class Surface
{
public:
    virtual ~Surface() = default;

    enum class Item : std::uint8_t { Card, Frame, Wire, Remark };
    /// All that is drawn until the item ends belongs to it. `number` is that of a box or a group.
    virtual void beginItem(Item /*kind*/, std::string_view /*name*/, Index /*number*/) {}
    virtual void endItem() {}

    virtual void box(const QRectF &rect, double radius, const QColor &fill,
                     const QColor &outline = {}, double lineWidth = 1) = 0;
    /// The top of a box with that radius.
    virtual void cap(const QRectF &rect, double radius, const QColor &fill) = 0;
    virtual void wire(const Arrangement::Wire &wire, Flow flow, const QColor &color,
                      double lineWidth) = 0;
    virtual void polygon(std::span<const QPointF> corners, const QColor &fill) = 0;
    /// `anchor` is on the baseline.
    virtual void text(QPointF anchor, Qt::AlignmentFlag side, std::string_view text,
                      TextStyle style, const QColor &color) = 0;
};

} // namespace smith
