// Paints a figure: its scene, with the notes, the legend and the caption.
#pragma once

#include "ui/canvas/scene_painter.h"

namespace smith {

const Theme &themeOf(const Sheet &sheet);
QColor paperColor(const Theme &theme);

/// The scene has a sheet. The background is left to the caller.
void paintSheet(Surface &surface, const Scene &scene, const Marks &marks, const QRectF &area,
                double scale);

struct LegendLayout
{
    struct Entry
    {
        QPointF start; // on the baseline
        std::string text;
        QColor swatch; // before the text, if it is valid
    };

    std::vector<Entry> entries;
    bool isRamp = false;
    QSizeF size;
};

LegendLayout layOutLegend(const Marks::Legend &legend, const TextWidths &widths, const Theme &theme,
                          double width);
void paintLegend(Surface &surface, const LegendLayout &legend, QPointF corner, const Theme &theme);

} // namespace smith
