#include "ui/charts/range_chart.h"

#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QMouseEvent>
#include <QtCharts/QAreaSeries>
#include <QtCharts/QLineSeries>

namespace smith {

namespace {

Interval hullOf(std::span<const Interval> parts)
{
    Interval hull{HUGE_VAL, -HUGE_VAL};
    for (const Interval &part : parts)
        hull = {std::min(hull.lowest, part.lowest), std::max(hull.highest, part.highest)};
    return hull;
}

} // namespace

RangeChart::RangeChart()
{
    setAccessibleName("Range per channel");
}

void RangeChart::setRanges(ChannelRanges ranges)
{
    m_ranges = std::move(ranges);
    m_whole = hullOf(m_ranges.bands);
    setMessage(m_whole.lowest > m_whole.highest ? "No finite values" : "");
}

void RangeChart::build()
{
    if (m_ranges.bands.empty())
        return;

    yScale = scaleOver(m_whole, height() / 44);

    // Joined until each is wider than a pixel, or an outlier would fall between two.
    const auto joinedBands = static_cast<std::size_t>(std::ceil(
        1.5 * static_cast<double>(m_ranges.bands.size()) / std::max(plotRect().width(), 1.0)));
    const auto bands =
        m_ranges.bands | std::views::chunk(joinedBands) |
        std::views::transform([](std::span<const Interval> part) { return hullOf(part); }) |
        std::ranges::to<std::vector>();
    const auto perBand = static_cast<double>(m_ranges.channelsPerBand * joinedBands);
    const double gap =
        plotRect().width() / static_cast<double>(bands.size()) >= 5 ? 0.18 * perBand : 0;
    xScale = scaleOver({-0.5, (perBand * static_cast<double>(bands.size())) - 0.5}, width() / 100);
    xScale.step = std::ceil(xScale.step);
    xScale.label = [](double channel) { return QString::number(channel, 'f', 0); };
    const double thinnest = 2 / plotRect().height();
    QList<QPointF> tops;
    QList<QPointF> bottoms;
    for (const auto &[index, band] : bands | std::views::enumerate) {
        if (band.lowest > band.highest)
            continue;
        const double start = (static_cast<double>(index) * perBand) - 0.5;
        QPointF low = toPlot(start + gap, band.lowest);
        QPointF high = toPlot(start + perBand - gap, band.highest);
        low.ry() = std::min(low.y(), 1 - thinnest);
        high.ry() = std::max(high.y(), low.y() + thinnest);
        // Between two bars the outlines run together, and enclose nothing.
        tops << low << QPointF(low.x(), high.y()) << high << QPointF(high.x(), low.y());
        bottoms << low << QPointF(high.x(), low.y());
    }
    auto *area = new QAreaSeries;
    area->setUpperSeries(new QLineSeries(area));
    area->setLowerSeries(new QLineSeries(area));
    area->upperSeries()->replace(tops);
    area->lowerSeries()->replace(bottoms);
    addSeries(area);
    area->setBrush(Theme::current().accent);
    area->setPen(Qt::NoPen);
}

void RangeChart::mouseMoveEvent(QMouseEvent *event)
{
    if (hasMessage() || m_ranges.bands.empty())
        return;
    const std::uint64_t channel =
        std::min(static_cast<std::uint64_t>(std::max(std::round(xAt(event->position().x())), 0.0)),
                 m_ranges.channels - 1);
    const std::uint64_t first = channel / m_ranges.channelsPerBand * m_ranges.channelsPerBand;
    const std::uint64_t last = std::min(first + m_ranges.channelsPerBand, m_ranges.channels) - 1;
    const Interval band = m_ranges.bands[channel / m_ranges.channelsPerBand];
    setToolTip(toQt(formatted("{}: {}",
                              first == last ? formatted("Channel {}", first)
                                            : formatted("Channels {} to {}", first, last),
                              band.lowest > band.highest
                                  ? "no finite values"
                                  : formatted("{:g} to {:g}", band.lowest, band.highest))));
}

} // namespace smith
