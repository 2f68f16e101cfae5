// Writes a scene as SVG: a named group for each card, frame and wire, and each label as one <text>.
#pragma once

#include "ui/canvas/surface.h"
#include "ui/pictures/embedded_fonts.h"

namespace smith {

class SvgSurface final : public Surface
{
public:
    /// A file of its own.
    SvgSurface(const QRectF &area, double scale);
    /// A part of a web page, which has the fonts and the names. Its groups have only their numbers.
    SvgSurface(const QRectF &area, double scale, EmbeddedFonts &pageFonts);
    std::string finish() &&;

    void beginItem(Item kind, std::string_view name, Index number) override;
    void endItem() override;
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

    void endPath();

    QPointF m_origin;
    std::string m_head;
    std::string m_svg;
    EmbeddedFonts m_ownFonts;
    EmbeddedFonts *m_pageFonts = nullptr;
    absl::flat_hash_map<std::string, int> m_idCounts;
    /// The pieces of the current item's wire, and how it is stroked.
    std::string m_path;
    std::string m_stroke;
    QPointF m_pathEnd;
};

} // namespace smith
