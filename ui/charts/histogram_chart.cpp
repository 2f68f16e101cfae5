#include "ui/charts/histogram_chart.h"

#include "core/base/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QtCharts/QAreaSeries>
#include <QtCharts/QLineSeries>

namespace smith {
namespace {

// Few values in many bins are only noise. Integers that each have a bin keep it.
Histogram coarsened(Histogram histogram, double pixels)
{
    const auto total = static_cast<double>(
        std::ranges::fold_left(histogram.counts, std::uint64_t{0}, std::plus()));
    while (static_cast<double>(histogram.counts.size()) >
           std::max(32.0, std::min(2 * std::sqrt(total), pixels / 1.5))) {
        histogram.counts = histogram.counts | std::views::chunk(2) |
                           std::views::transform([](auto pair) {
                               return std::ranges::fold_left(pair, std::uint64_t{0}, std::plus());
                           }) |
                           std::ranges::to<std::vector>();
        histogram.width *= 2;
    }
    return histogram;
}

} // namespace

HistogramChart::HistogramChart()
{
    setAccessibleName("Histogram");
    setFocusPolicy(Qt::StrongFocus);
}

void HistogramChart::setHistogram(Histogram histogram)
{
    m_histogram = m_fine = std::move(histogram);
    setMessage(m_histogram.counts.empty() ? "No finite values" : "");
}

void HistogramChart::setLogarithmic(bool isLogarithmic)
{
    m_isLogarithmic = isLogarithmic;
    rebuild();
}

double HistogramChart::edge(std::size_t bin) const
{
    return std::min(std::fma(m_histogram.width, static_cast<double>(bin), m_histogram.start),
                    std::numeric_limits<double>::max());
}

void HistogramChart::build()
{
    m_histogram = coarsened(m_fine, plotRect().width());
    const std::vector<std::uint64_t> &counts = m_histogram.counts;
    if (counts.empty())
        return;
    // One value alone is a thin bar in the middle.
    const bool isSingle = counts.size() == 1;
    xScale =
        scaleOver(isSingle ? Interval{edge(0), edge(0)} : Interval{edge(0), edge(counts.size())},
                  width() / 100);
    const auto highest = static_cast<double>(std::ranges::max(counts));
    yScale = scaleOver(m_isLogarithmic ? Interval{-0.3, std::log10(highest) + 0.1}
                                       : Interval{0, highest * 1.04},
                       height() / 44);
    yScale.step = std::ceil(yScale.step);
    yScale.label = [this](double value) {
        return toQt(roundedCount(m_isLogarithmic ? std::pow(10, value) : value));
    };

    QList<QPointF> outline;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        const auto count = static_cast<double>(counts[bin]);
        // A single outlier among millions still shows.
        const double top =
            count == 0 ? 0
                       : std::max(toPlot(0, m_isLogarithmic ? std::log10(count) : count).y(),
                                  1.5 / plotRect().height());
        outline << QPointF(isSingle ? 0.49 : toPlot(edge(bin), 0).x(), top)
                << QPointF(isSingle ? 0.51 : toPlot(edge(bin + 1), 0).x(), top);
    }
    auto *area = new QAreaSeries;
    auto *upper = new QLineSeries(area);
    upper->replace(outline);
    area->setUpperSeries(upper);
    addSeries(area);
    area->setBrush(Theme::current().accent);
    area->setPen(Qt::NoPen);
}

void HistogramChart::paintOver(QPainter &painter)
{
    if (!m_drag)
        return;
    QColor veil = Theme::current().accent;
    veil.setAlpha(50);
    painter.fillRect(
        QRectF(QPointF(m_drag->first, 0), QPointF(m_drag->second, height())).normalized() &
            plotRect(),
        veil);
}

void HistogramChart::mousePressEvent(QMouseEvent *event)
{
    if (event->button() == Qt::LeftButton && !hasMessage())
        m_drag.emplace(event->position().x(), event->position().x());
}

void HistogramChart::mouseMoveEvent(QMouseEvent *event)
{
    if (m_drag) {
        m_drag->second = event->position().x();
        update();
    } else if (!hasMessage() && !m_histogram.counts.empty()) {
        const double place = (xAt(event->position().x()) - m_histogram.start) / m_histogram.width;
        const auto bin = static_cast<std::size_t>(
            std::clamp(place, 0.0, static_cast<double>(m_histogram.counts.size() - 1)));
        setToolTip(
            toQt(formatted("{} from {:g} to below {:g}\nDrag across to zoom",
                           counted(m_histogram.counts[bin], "value"), edge(bin), edge(bin + 1))));
    }
}

void HistogramChart::mouseReleaseEvent(QMouseEvent * /*event*/)
{
    if (const auto drag = std::exchange(m_drag, std::nullopt);
        drag && std::abs(drag->first - drag->second) > 4)
        Q_EMIT windowRequested(Interval{xAt(std::min(drag->first, drag->second)),
                                        xAt(std::max(drag->first, drag->second))});
    update();
}

void HistogramChart::mouseDoubleClickEvent(QMouseEvent * /*event*/)
{
    Q_EMIT windowRequested(std::nullopt);
}

void HistogramChart::zoomAbout(double pixel, double factor)
{
    Q_EMIT windowRequested(Interval{std::lerp(xAt(pixel), xScale.range.lowest, factor),
                                    std::lerp(xAt(pixel), xScale.range.highest, factor)});
}

void HistogramChart::wheelEvent(QWheelEvent *event)
{
    zoomAbout(event->position().x(), std::pow(0.7, event->angleDelta().y() / 120.0));
}

void HistogramChart::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    const double shift =
        (key == Qt::Key_Left ? -1 : 1) * ((xScale.range.highest / 4) - (xScale.range.lowest / 4));
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoomAbout(plotRect().center().x(), key == Qt::Key_Minus ? 2 : 0.5);
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        Q_EMIT windowRequested(Interval{xScale.range.lowest + shift, xScale.range.highest + shift});
    else if (key == Qt::Key_Escape)
        Q_EMIT windowRequested(std::nullopt);
    else
        Chart::keyPressEvent(event);
}

} // namespace smith
