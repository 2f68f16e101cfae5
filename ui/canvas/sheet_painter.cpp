#include "ui/canvas/sheet_painter.h"

#include "ui/theme/categories.h"

namespace smith {
namespace {

constexpr double swatchSize = 10;

std::string_view nameInLegend(Category category)
{
    return std::array{
        "Layer", "Activation",   "Pooling", "Normalisation", "Reshaping",
        "Data",  "Quantisation", "Control", "Constant",      "Arithmetic"}[std::to_underlying(
        category)];
}

void paintNote(Surface &surface, const Scene &scene, const Sheet::Note &note, const Theme &theme)
{
    const QRectF rect = noteRect(scene, note);
    const bool isDown = scene.arrangement.flow == Flow::TopDown;
    const QPointF from =
        isDown ? QPointF(rect.right(), rect.top() + 12) : QPointF(rect.left() + 18, rect.bottom());
    const QColor line = mixed(theme.notice, theme.warning, 0.6F);
    surface.beginItem(Surface::Item::Remark, "note", 0);
    surface.wire({from, from + (isDown ? QPointF(noteGap, 0) : QPointF(0, noteGap))},
                 scene.arrangement.flow, line, 1);
    surface.box(rect, 3, theme.notice, line);
    QPointF start = rect.topLeft() + QPointF(7, 1);
    for (const std::string &text : note.lines)
        surface.text(start += QPointF(0, Sheet::lineHeight), Qt::AlignLeft, text, TextStyle::Body,
                     theme.text);
    surface.endItem();
}

} // namespace

const Theme &themeOf(const Sheet &sheet)
{
    return sheet.isDark ? Theme::dark() : Theme::light();
}

QColor paperColor(const Theme &theme)
{
    return theme.isDark ? canvasColor(theme) : theme.base;
}

void paintSheet(Surface &surface, const Scene &scene, const Marks &marks, const QRectF &area,
                double scale)
{
    const Sheet &sheet = *scene.sheet;
    const Theme &theme = themeOf(sheet);
    paintScene(surface, scene, marks, theme, area, scale);
    for (const Sheet::Note &note : sheet.notes)
        paintNote(surface, scene, note, theme);
    if (marks.legend) {
        const LegendLayout legend = layOutLegend(*marks.legend, scene.widths, theme,
                                                 sheet.rect.width() - (2 * Sheet::margin));
        paintLegend(surface, legend,
                    {sheet.rect.center().x() - (legend.size.width() / 2), sheet.legendTop}, theme);
    }
    if (sheet.caption.empty())
        return;
    // As in print, one line is centred and several are not.
    const bool isCentred = sheet.caption.size() == 1;
    QPointF start(isCentred ? sheet.rect.center().x() : sheet.rect.left() + Sheet::margin,
                  sheet.captionTop - 4);
    surface.beginItem(Surface::Item::Remark, "caption", 0);
    for (const std::string &line : sheet.caption)
        surface.text(start += QPointF(0, Sheet::lineHeight),
                     isCentred ? Qt::AlignHCenter : Qt::AlignLeft, line, TextStyle::Body,
                     theme.text);
    surface.endItem();
}

LegendLayout layOutLegend(const Marks::Legend &legend, const TextWidths &widths, const Theme &theme,
                          double width)
{
    LegendLayout layout;
    QPointF next(0, 11);
    const auto add = [&](std::string_view text, const QColor &swatch, double gap) {
        const double length =
            (swatch.isValid() ? swatchSize : 0) +
            (text.empty() ? 0 : widths.of(text, TextStyle::Small) + (swatch.isValid() ? 4 : 0));
        if (next.x() > 0 && next.x() + length > width)
            next = {0, next.y() + Sheet::lineHeight};
        layout.entries.emplace_back(next, std::string(text), swatch);
        layout.size = layout.size.expandedTo({next.x() + length, next.y() + 4});
        next.rx() += length + gap;
    };
    for (const Category category : legend.categories)
        add(nameInLegend(category), categoryColor(category, theme), 12);
    if (legend.title.empty())
        return layout;
    constexpr int steps = 8;
    add(legend.title, {}, 10);
    add("0", {}, 4);
    for (int step = 0; step <= steps; ++step)
        add(step == steps ? legend.hottest : "",
            heatColor(theme, std::sqrt(static_cast<float>(step) / steps)), 0);
    layout.isRamp = true;
    return layout;
}

void paintLegend(Surface &surface, const LegendLayout &legend, QPointF corner, const Theme &theme)
{
    surface.beginItem(Surface::Item::Remark, "legend", 0);
    for (const auto &[start, text, swatch] : legend.entries) {
        const QRectF place(corner + start - QPointF(0, 8.5), QSizeF(swatchSize, swatchSize));
        if (swatch.isValid() && legend.isRamp)
            surface.box(place.adjusted(0, 0, 0.5, 0), 0, swatch);
        else if (swatch.isValid())
            surface.box(place, 2, mixed(theme.base, swatch, 0.3F), swatch);
        if (!text.empty())
            surface.text(corner + start + QPointF(swatch.isValid() ? swatchSize + 4 : 0, 0),
                         Qt::AlignLeft, text, TextStyle::Small, theme.dim);
    }
    surface.endItem();
}

} // namespace smith
