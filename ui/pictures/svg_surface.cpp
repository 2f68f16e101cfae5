#include "ui/pictures/svg_surface.h"

#include "core/base/text.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

double tenths(double value)
{
    return (std::round(value * 10) / 10) + 0.0; // which also turns -0 into 0
}

std::string svgColor(const QColor &color)
{
    return color.isValid() ? formatted("#{:06x}", color.rgb() & 0xffffffU) : "none";
}

} // namespace

SvgSurface::SvgSurface(const QRectF &area, double scale) : m_origin(area.topLeft())
{
    m_svg = formatted(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {} {}" xml:space="preserve" )"
                      R"(font-family="'IBM Plex Sans', 'Helvetica Neue', Arial, sans-serif">)"
                      "\n",
                      tenths(area.width() * scale), tenths(area.height() * scale),
                      tenths(area.width()), tenths(area.height()));
}

std::string SvgSurface::finish() &&
{
    return std::move(m_svg) + "</svg>\n";
}

std::string SvgSurface::pair(QPointF point) const
{
    return formatted("{} {}", tenths(point.x() - m_origin.x()), tenths(point.y() - m_origin.y()));
}

void SvgSurface::box(const QRectF &rect, double radius, const QColor &fill, const QColor &outline,
                     double lineWidth)
{
    m_svg += formatted(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="{}" fill="{}")",
                       tenths(rect.x() - m_origin.x()), tenths(rect.y() - m_origin.y()),
                       tenths(rect.width()), tenths(rect.height()), radius, svgColor(fill));
    m_svg += outline.isValid()
                 ? formatted(" stroke=\"{}\" stroke-width=\"{}\"/>\n", svgColor(outline), lineWidth)
                 : "/>\n";
}

void SvgSurface::cap(const QRectF &rect, double radius, const QColor &fill)
{
    m_svg +=
        formatted("<path d=\"M{0}v{1}a{2} {2} 0 0 1 {2} -{2}h{3}a{2} {2} 0 0 1 {2} {2}L{4}z\" "
                  "fill=\"{5}\"/>\n",
                  pair(rect.bottomLeft()), radius - rect.height(), radius,
                  tenths(rect.width() - (2 * radius)), pair(rect.bottomRight()), svgColor(fill));
}

void SvgSurface::wire(const Arrangement::Wire &wire, Flow flow, const QColor &color,
                      double lineWidth)
{
    const QPointF span = wire.to - wire.from;
    const QPointF half =
        flow == Flow::TopDown ? QPointF(0, span.y() / 2) : QPointF(span.x() / 2, 0);
    const bool isStraight = std::min(std::abs(span.x()), std::abs(span.y())) < 0.01;
    m_svg += formatted(
        "<path d=\"M{}{}{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"/>\n", pair(wire.from),
        isStraight ? "L" : formatted("C{} {} ", pair(wire.from + half), pair(wire.to - half)),
        pair(wire.to), svgColor(color), lineWidth);
}

void SvgSurface::polygon(std::span<const QPointF> corners, const QColor &fill)
{
    m_svg += formatted("<polygon points=\"{}\" fill=\"{}\"/>\n",
                       joined(corners, " ", [this](QPointF corner) { return pair(corner); }),
                       svgColor(fill));
}

void SvgSurface::text(QPointF anchor, Qt::AlignmentFlag side, std::string_view text,
                      TextStyle style, const QColor &color)
{
    // Labels are printable already; these two are valid UTF-8 but not valid XML.
    const QString escaped = toQt(text)
                                .toHtmlEscaped()
                                .replace(QChar(0xfffe), QChar::ReplacementCharacter)
                                .replace(QChar(0xffff), QChar::ReplacementCharacter);
    const std::string_view alignment =
        side == Qt::AlignRight ? R"( text-anchor="end")" : R"( text-anchor="middle")";
    m_svg +=
        formatted("<text x=\"{}\" y=\"{}\" font-size=\"{}\"{}{} fill=\"{}\">{}</text>\n",
                  tenths(anchor.x() - m_origin.x()), tenths(anchor.y() - m_origin.y()),
                  pixelSizeOf(style), style == TextStyle::Title ? R"( font-weight="600")" : "",
                  side == Qt::AlignLeft ? "" : alignment, svgColor(color), escaped.toStdString());
}

} // namespace smith
