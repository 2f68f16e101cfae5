#include "ui/charts/layer_chart.h"

#include "ui/document/overlay.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QKeyEvent>
#include <QLineSeries>
#include <QPainter>

#include <cmath>

namespace smith {

LayerChart::LayerChart()
{
    setAccessibleName("Error along the model");
    setFocusPolicy(Qt::StrongFocus);
}

void LayerChart::setPoints(std::vector<Point> points)
{
    m_points = std::move(points);
    m_current.reset();
    setMessage(m_points.empty() ? "No node has a counterpart with a result in floats" : "");
}

void LayerChart::setCurrent(std::optional<std::size_t> index)
{
    m_current = index;
    update();
}

// No error lies on the floor, and an infinite one at the top.
QPointF LayerChart::plotted(std::size_t index, double error) const
{
    return toPlot(static_cast<double>(index + 1),
                  std::clamp(std::log10(error), yScale.range.lowest, yScale.range.highest));
}

QPointF LayerChart::positionOf(std::size_t index) const
{
    const QPointF share = plotted(index, m_points[index].error);
    return plotRect().bottomLeft() +
           QPointF(share.x() * plotRect().width(), -share.y() * plotRect().height());
}

void LayerChart::build()
{
    Interval powers{HUGE_VAL, -HUGE_VAL};
    for (const Point &point : m_points) {
        for (const double power :
             {std::log10(point.error), std::log10(point.formerError.value_or(0))})
            powers = std::isfinite(power)
                         ? Interval{std::min(powers.lowest, power), std::max(powers.highest, power)}
                         : powers;
    }
    if (powers.lowest > powers.highest)
        powers = {-4, -2};
    const double top = std::floor(powers.highest) + 1;
    const double floor = std::max(std::floor(powers.lowest), top - 6);
    yScale = {{floor, top},
              std::ceil((top - floor) * 28 / std::max(plotRect().height(), 28.0)),
              [](double power) { return toQt(percentText(std::pow(10, power))); }};
    xScale = scaleOver({0.5, static_cast<double>(m_points.size()) + 0.5}, width() / 50);
    xScale.step = std::ceil(xScale.step);

    QList<QPointF> former;
    QList<QPointF> present;
    for (std::size_t index = 0; const Point &point : m_points) {
        if (point.formerError)
            former.append(plotted(index, *point.formerError));
        present.append(plotted(index++, point.error));
    }
    for (const auto &[curve, pen] : {std::pair{former, QPen(Theme::current().handle, 1.5)},
                                     {present, QPen(Theme::current().accent, 1.8)}}) {
        auto *series = new QLineSeries;
        series->replace(curve);
        addSeries(series);
        series->setPen(pen);
    }
}

void LayerChart::paintOver(QPainter &painter)
{
    if (!m_current)
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(Theme::current().base, 2));
    painter.setBrush(Theme::current().edited);
    painter.drawEllipse(positionOf(*m_current), 5.5, 5.5);
}

std::size_t LayerChart::pointNear(QPointF place) const
{
    // The height counts a little, so that a click at the top of a jump takes the node that makes
    // it.
    return std::ranges::min(std::views::iota(0UZ, m_points.size()), {}, [&](std::size_t index) {
        const QPointF apart = positionOf(index) - place;
        return std::abs(apart.x()) + (std::abs(apart.y()) / 4);
    });
}

void LayerChart::mousePressEvent(QMouseEvent *event)
{
    if (!m_points.empty())
        Q_EMIT chosen(pointNear(event->position()));
}

void LayerChart::mouseMoveEvent(QMouseEvent *event)
{
    if (m_points.empty())
        return;
    const Point &point = m_points[pointNear(event->position())];
    setToolTip(asToolTip(point.label + "  " + toQt(percentText(point.error))));
}

void LayerChart::keyPressEvent(QKeyEvent *event)
{
    if (m_points.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        return event->ignore();
    const std::size_t step = event->key() == Qt::Key_Right ? 1 : m_points.size() - 1;
    Q_EMIT chosen(m_current ? (*m_current + step) % m_points.size() : 0);
}

} // namespace smith
