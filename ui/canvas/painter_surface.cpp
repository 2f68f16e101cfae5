#include "ui/canvas/painter_surface.h"

#include "ui/canvas/scene.h"
#include "ui/widgets/plain_text.h"

#include <QPaintEngine>
#include <QPainterPath>
#include <QVarLengthArray>

namespace smith {

PainterSurface::PainterSurface(QPainter &painter, const QRectF &area, double scale)
    : m_painter(painter),
      m_area(area),
      m_reach(area.marginsAdded(QMarginsF(1, 1, 1, 1) * (20 + (4 / scale)))),
      m_scale(scale),
      m_isRaster(painter.paintEngine()->type() == QPaintEngine::Raster),
      m_fonts{sceneFont(TextStyle::Title), sceneFont(TextStyle::Body), sceneFont(TextStyle::Small)}
{
    m_painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
}

// Whole pixels are filled several times faster without it.
void PainterSurface::setSmooth(bool isSmooth)
{
    if (std::exchange(m_isSmooth, isSmooth) != isSmooth)
        m_painter.setRenderHint(QPainter::Antialiasing, isSmooth);
}

void PainterSurface::setPen(const QColor &color, double lineWidth)
{
    setSmooth(true);
    // A line of at most one pixel takes a much faster path, so a slightly wider one becomes that.
    const double pixel = 1 / m_painter.device()->devicePixelRatio();
    double width = lineWidth * m_scale;
    if (m_isRaster && width < 1.5 * pixel)
        width = std::clamp(width, 0.6 * pixel, pixel);
    m_painter.setPen(color.isValid() ? QPen(color, width, Qt::SolidLine, Qt::FlatCap)
                                     : QPen(Qt::NoPen));
}

void PainterSurface::box(const QRectF &rect, double radius, const QColor &fill,
                         const QColor &outline, double lineWidth)
{
    const QRectF shown(mapped(clamped(rect.topLeft())), mapped(clamped(rect.bottomRight())));
    const double corner = radius * m_scale;
    if (m_isRaster && corner < 1.5 && fill.isValid() && !outline.isValid()) {
        setSmooth(false);
        const QPoint first(qRound(shown.left()), qRound(shown.top()));
        m_painter.fillRect(QRect(first, QSize(qRound(shown.right()) - first.x(),
                                              qRound(shown.bottom()) - first.y())
                                            .expandedTo({1, 1})),
                           fill);
        return;
    }
    setPen(outline, lineWidth);
    m_painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    if (m_isRaster && corner < 1.5) {
        setSmooth(false);
        m_painter.drawRect(shown.toRect());
    } else {
        m_painter.drawRoundedRect(shown, corner, corner);
    }
}

void PainterSurface::cap(const QRectF &rect, double radius, const QColor &fill)
{
    const QRectF shown = mapped(rect);
    const double size = 2 * radius * m_scale;
    QPainterPath path(shown.bottomLeft());
    path.arcTo(shown.left(), shown.top(), size, size, 180, -90);
    path.arcTo(shown.right() - size, shown.top(), size, size, 90, -90);
    path.lineTo(shown.bottomRight());
    setSmooth(true);
    m_painter.fillPath(path, fill);
}

void PainterSurface::wire(const Arrangement::Wire &wire, Flow flow, const QColor &color,
                          double lineWidth)
{
    setPen(color, lineWidth);
    const QPointF span = wire.to - wire.from;
    if (std::min(std::abs(span.x()), std::abs(span.y())) < 0.01) {
        m_painter.drawLine(mapped(clamped(wire.from)), mapped(clamped(wire.to)));
        return;
    }
    // Only the stretch that is in view, which of a wide fan's wires is very little.
    const bool isDown = flow == Flow::TopDown;
    const auto parameterAt = [&](QPointF point) {
        const double share = isDown ? (point.x() - wire.from.x()) / span.x()
                                    : (point.y() - wire.from.y()) / span.y();
        return 0.5 - std::sin(std::asin(1 - (2 * std::clamp(share, 0.0, 1.0))) / 3);
    };
    const auto [first, last] =
        wire.bend == Arrangement::Wire::Bend::S
            ? std::minmax({parameterAt(m_reach.topLeft()), parameterAt(m_reach.bottomRight())})
            : std::pair(0.0, 1.0);
    const double depth = std::abs(isDown ? span.y() : span.x()) * m_scale * (last - first);
    const int steps = m_isRaster ? std::clamp(static_cast<int>(depth / 2),
                                              wire.bend == Arrangement::Wire::Bend::S ? 1 : 6, 32)
                                 : 32;
    std::array<QPointF, 33> points;
    for (int step = 0; step <= steps; ++step)
        points[static_cast<std::size_t>(step)] = mapped(
            pointOnWire(wire, flow, std::lerp(first, last, static_cast<double>(step) / steps)));
    m_painter.drawPolyline(points.data(), steps + 1);
}

void PainterSurface::polygon(std::span<const QPointF> corners, const QColor &fill)
{
    QVarLengthArray<QPointF, 8> points;
    for (const QPointF corner : corners)
        points.append(mapped(corner));
    setPen({}, 0);
    m_painter.setBrush(fill);
    m_painter.drawPolygon(points.data(), static_cast<int>(points.size()));
}

void PainterSurface::text(QPointF anchor, Qt::AlignmentFlag side, std::string_view text,
                          TextStyle style, const QColor &color)
{
    const QFont &font = m_fonts[static_cast<std::size_t>(style)];
    const QString string = toQt(text);
    const double width = side == Qt::AlignLeft ? 0 : QFontMetricsF(font).horizontalAdvance(string);
    const QTransform before = m_painter.transform();
    m_painter.translate(mapped(anchor));
    m_painter.scale(m_scale, m_scale);
    m_painter.setFont(font);
    m_painter.setPen(color);
    m_painter.drawText(QPointF(side == Qt::AlignRight ? -width : -width / 2, 0), string);
    m_painter.setTransform(before);
}

} // namespace smith
