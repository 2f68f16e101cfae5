#include "ui/charts/heat_map_chart.h"

#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QImage>
#include <QMouseEvent>
#include <QPainter>

namespace smith {
namespace {

QColor blended(const QColor &from, const QColor &to, double share)
{
    const auto mix = [&](int a, int b) {
        return static_cast<int>(std::lerp(a, b, std::clamp(share, 0.0, 1.0)));
    };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

} // namespace

HeatMapChart::HeatMapChart()
{
    setAccessibleName("Heat map");
}

void HeatMapChart::setMap(HeatMap map)
{
    m_map = std::move(map);
    setMessage(m_map.cells.empty() ? "No values" : "");
}

void HeatMapChart::fitColors(const std::vector<double> &pixels)
{
    std::vector<double> finite;
    std::ranges::copy_if(pixels, std::back_inserter(finite),
                         [](double value) { return std::isfinite(value); });
    finite.resize(std::max<std::size_t>(finite.size(), 1));
    const auto valueAt = [&](std::ptrdiff_t rank) {
        std::ranges::nth_element(finite, finite.begin() + rank);
        return finite[static_cast<std::size_t>(rank)];
    };
    // A few outliers would leave all else pale. Among joined values, they are all there is to see.
    const std::ptrdiff_t outliers = m_isJoined ? 0 : std::ssize(finite) / 400;
    m_whole = {std::ranges::min(finite), std::ranges::max(finite)};
    m_shown = {valueAt(outliers), valueAt(std::ssize(finite) - 1 - outliers)};
    if (m_shown.lowest == m_shown.highest)
        m_shown = m_whole;
    if (const double reach = std::max(-m_shown.lowest, m_shown.highest);
        m_whole.lowest < 0 && m_whole.highest > 0)
        m_shown = {-reach, reach};
}

QColor HeatMapChart::colorOf(double value) const
{
    const Theme &theme = Theme::current();
    if (!std::isfinite(value))
        return theme.isDark ? 0x5cf28a : 0x00a03c;
    const double nearest = std::clamp(0.0, m_shown.lowest, m_shown.highest);
    const double furthest = value < nearest ? m_shown.lowest : m_shown.highest;
    const QColor warm = theme.isDark ? 0xff9d5c : 0xd1441e;
    return blended(theme.isDark ? theme.hover : theme.window, value < 0 ? theme.accent : warm,
                   furthest == nearest ? 0 : (value - nearest) / (furthest - nearest));
}

QMargins HeatMapChart::plotMargins() const
{
    return {14, 10, fontMetrics().horizontalAdvance("≤ −0.000e+00") + 34, 12};
}

// In the tensor's proportions, but never too thin to see.
QRectF HeatMapChart::mapRect() const
{
    const QRectF room = plotRect();
    const QSizeF elements(static_cast<double>(m_map.columns * m_map.columnsPerCell),
                          static_cast<double>(m_map.rows * m_map.rowsPerCell));
    QRectF rect({}, elements.scaled(room.size(), Qt::KeepAspectRatio)
                        .expandedTo({16, 16})
                        .boundedTo(room.size()));
    rect.moveCenter(room.center());
    return rect;
}

void HeatMapChart::build()
{
    // Joined to the pixels that there are, by the same rule, so that scaling drops no outlier.
    const QSize room = (mapRect().size() * devicePixelRatioF()).toSize().expandedTo({1, 1});
    const std::size_t columns = std::min(m_map.columns, static_cast<std::size_t>(room.width()));
    const std::size_t rows = std::min(m_map.rows, static_cast<std::size_t>(room.height()));
    std::vector<double> pixels(rows * columns);
    for (std::size_t index = 0; index < m_map.cells.size(); ++index)
        keepStrongest(pixels[(index / m_map.columns * rows / m_map.rows * columns) +
                             (index % m_map.columns * columns / m_map.columns)],
                      m_map.cells[index]);
    // The sign of the strongest of many values is only noise.
    m_isJoined = m_map.cells.size() * m_map.rowsPerCell * m_map.columnsPerCell >= 4 * pixels.size();
    for (double &value : pixels)
        value = m_isJoined ? std::abs(value) : value;
    fitColors(pixels);
    m_image = QImage(static_cast<int>(columns), static_cast<int>(rows), QImage::Format_RGB32);
    for (std::size_t index = 0; index < pixels.size(); ++index)
        m_image.setPixel(static_cast<int>(index % columns), static_cast<int>(index / columns),
                         colorOf(pixels[index]).rgb());
}

void HeatMapChart::paintOver(QPainter &painter)
{
    const QRectF map = mapRect();
    const QRectF plot(plotRect().topLeft(), QPointF(map.right(), plotRect().bottom()));
    // Scaled here, since a viewer of SVG would blur it.
    const double ratio = std::max(painter.device()->devicePixelRatioF(), devicePixelRatioF());
    painter.drawImage(map, m_image.scaled((map.size() * ratio).toSize()));

    const bool hasOthers =
        !std::ranges::all_of(m_map.cells, [](double value) { return std::isfinite(value); });
    const double line = fontMetrics().height();
    const QRectF bar(plot.right() + 14, plot.top(), 10, plot.height() - (hasOthers ? line + 6 : 0));
    QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
    for (const double stop : {0.0, 0.5, 1.0})
        gradient.setColorAt(stop, colorOf(std::lerp(m_shown.lowest, m_shown.highest, stop)));
    painter.fillRect(bar, gradient);
    const QRectF labels(bar.right() + 6, bar.top(), width(), bar.height());
    const auto number = [](double value) {
        return QString::number(value, 'g', 3).replace('-', u'−');
    };
    painter.drawText(labels, Qt::AlignTop,
                     (m_whole.highest > m_shown.highest ? "≥ " : "") + number(m_shown.highest));
    painter.drawText(labels, Qt::AlignBottom,
                     (m_whole.lowest < m_shown.lowest ? "≤ " : "") + number(m_shown.lowest));
    if (m_isJoined || (m_shown.lowest < 0 && m_shown.highest > 0))
        painter.drawText(labels, Qt::AlignVCenter, m_isJoined ? "largest |x|" : "0");
    if (hasOthers) {
        painter.fillRect(QRectF(bar.left(), plot.bottom() - (line / 2) - 5, 10, 10), colorOf(NAN));
        painter.drawText(labels.adjusted(0, 0, 0, line + 6), Qt::AlignBottom, "NaN, Inf");
    }
}

std::optional<std::pair<std::size_t, std::size_t>> HeatMapChart::cellAt(QPointF point) const
{
    const QRectF plot = mapRect();
    if (hasMessage() || m_map.cells.empty() || !plot.contains(point))
        return std::nullopt;
    const auto indexAt = [](double share, std::size_t count) {
        return std::min(static_cast<std::size_t>(share * static_cast<double>(count)), count - 1);
    };
    return std::pair(indexAt((point.y() - plot.top()) / plot.height(), m_map.rows),
                     indexAt((point.x() - plot.left()) / plot.width(), m_map.columns));
}

void HeatMapChart::mouseMoveEvent(QMouseEvent *event)
{
    const auto cell = cellAt(event->position());
    const std::uint64_t joined = m_map.rowsPerCell * m_map.columnsPerCell;
    setToolTip(cell
                   ? toQt(formatted("Row {}, column {}: {:g}{}", cell->first * m_map.rowsPerCell,
                                    cell->second * m_map.columnsPerCell,
                                    m_map.cells[(cell->first * m_map.columns) + cell->second],
                                    joined > 1 ? formatted("\nFurthest from zero of {} × {} values",
                                                           m_map.rowsPerCell, m_map.columnsPerCell)
                                               : ""))
                   : QString());
}

void HeatMapChart::mousePressEvent(QMouseEvent *event)
{
    if (const auto cell = cellAt(event->position()))
        Q_EMIT chosen(cell->first * m_map.rowsPerCell, cell->second * m_map.columnsPerCell);
}

} // namespace smith
