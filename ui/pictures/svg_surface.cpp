#include "ui/pictures/svg_surface.h"

#include "core/base/text.h"
#include "ui/canvas/scene.h"
#include "ui/widgets/plain_text.h"

#include <absl/strings/ascii.h>

namespace smith {
namespace {

double tenths(double value)
{
    return (std::round(value * 10) / 10) + 0.0; // which also turns -0 into 0
}

// These two are valid UTF-8 but not valid XML.
std::string xmlEscaped(const QString &printableText)
{
    return printableText.toHtmlEscaped()
        .replace(QChar(0xfffe), QChar::ReplacementCharacter)
        .replace(QChar(0xffff), QChar::ReplacementCharacter)
        .toStdString();
}

std::string svgColor(const QColor &color)
{
    return color.isValid() ? formatted("#{:06x}", color.rgb() & 0xffffffU) : "none";
}

} // namespace

SvgSurface::SvgSurface(const QRectF &area, double scale) : m_origin(area.topLeft())
{
    m_head = formatted(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {} {}" xml:space="preserve" )"
        R"(font-family="'IBM Plex Sans', 'Helvetica Neue', Arial, sans-serif">)"
        "\n",
        tenths(area.width() * scale), tenths(area.height() * scale), tenths(area.width()),
        tenths(area.height()));
}

SvgSurface::SvgSurface(const QRectF &area, double scale, EmbeddedFonts &pageFonts)
    : SvgSurface(area, scale)
{
    m_pageFonts = &pageFonts;
}

std::string SvgSurface::finish() &&
{
    if (m_pageFonts == nullptr)
        m_head = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + m_head + "<style>\n" +
                 m_ownFonts.css() + "</style>\n";
    return m_head + m_svg + "</svg>\n";
}

void SvgSurface::beginItem(Item kind, std::string_view name, Index number)
{
    if (m_pageFonts != nullptr) {
        m_svg += kind == Item::Card || kind == Item::Frame
                     ? formatted("<g data-{}=\"{}\">", kind == Item::Card ? "box" : "frame", number)
                     : "<g>";
        return;
    }
    // Drawing programs list a group by its id.
    const std::string_view attribute =
        std::array{"name", "frame", "value", "remark"}[std::to_underlying(kind)];
    std::string id =
        formatted("{}-{}", std::array{"card", "frame", "wire", "text"}[std::to_underlying(kind)],
                  name.substr(name.starts_with('/') ? 1 : 0));
    std::ranges::replace_if(
        id,
        [](char letter) {
            return !absl::ascii_isalnum(static_cast<unsigned char>(letter)) && letter != '_' &&
                   letter != '.';
        },
        '-');
    if (const int count = ++m_idCounts[id]; count > 1)
        id += formatted("--{}", count);
    m_svg += formatted("<g id=\"{}\" data-{}=\"{}\">\n", id, attribute,
                       xmlEscaped(toQt(printable(name))));
}

void SvgSurface::endItem()
{
    endPath();
    m_svg += "</g>\n";
}

void SvgSurface::endPath()
{
    if (!m_path.empty())
        m_svg +=
            formatted("<path d=\"{}\" fill=\"none\" {}/>\n", std::exchange(m_path, {}), m_stroke);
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
    if (m_path.empty() || (wire.from - m_pathEnd).manhattanLength() > 0.05)
        m_path += "M" + pair(wire.from);
    if (wire.bend != Arrangement::Wire::Bend::S)
        m_path += "Q" + pair(cornerOf(wire, flow)) + " ";
    else
        m_path +=
            isStraight ? "L" : formatted("C{} {} ", pair(wire.from + half), pair(wire.to - half));
    m_path += pair(m_pathEnd = wire.to);
    m_stroke = formatted(R"(stroke="{}" stroke-width="{}")", svgColor(color), lineWidth);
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
    const QString letters = toQt(text);
    (m_pageFonts != nullptr ? *m_pageFonts : m_ownFonts).add(letters, style);
    const std::string_view alignment =
        side == Qt::AlignRight ? R"( text-anchor="end")" : R"( text-anchor="middle")";
    m_svg +=
        formatted("<text x=\"{}\" y=\"{}\" font-size=\"{}\"{}{} fill=\"{}\">{}</text>\n",
                  tenths(anchor.x() - m_origin.x()), tenths(anchor.y() - m_origin.y()),
                  pixelSizeOf(style), style == TextStyle::Title ? R"( font-weight="600")" : "",
                  side == Qt::AlignLeft ? "" : alignment, svgColor(color), xmlEscaped(letters));
}

} // namespace smith
