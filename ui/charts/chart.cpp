#include "ui/charts/chart.h"

#include "ui/theme/theme.h"
#include "ui/widgets/focus_ring.h"

#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QPainter>
#include <QTextOption>
#include <QtCharts/QChart>
#include <QtCharts/QValueAxis>

namespace smith {
namespace {

// Halved first, since the difference of two doubles may overflow.
double fractionOf(double value, Interval range)
{
    return ((value / 2) - (range.lowest / 2)) / ((range.highest / 2) - (range.lowest / 2));
}

} // namespace

Chart::Chart() : m_scene(new QGraphicsScene(this)), m_chart(new QChart)
{
    m_scene->addItem(m_chart);
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    setFont(scaledFont(0.9));
    setMouseTracking(true);
    setMinimumSize(160, 90);
}

void Chart::setMessage(const QString &message)
{
    m_message = message;
    setAccessibleDescription(message);
    rebuild();
}

Chart::Scale Chart::scaleOver(Interval range, int ticks)
{
    if (range.highest / 2 <= range.lowest / 2) {
        const double margin = std::max(std::abs(range.lowest) / 1024, 1e-300);
        range = range.lowest == 0 ? Interval{-1, 1}
                                  : Interval{range.lowest - margin, range.highest + margin};
    }
    const double rough = (range.highest / std::max(ticks, 2)) - (range.lowest / std::max(ticks, 2));
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step =
        power * (rough > 5 * power ? 10 : (rough > 2 * power ? 5 : (rough > power ? 2 : 1)));
    const int digits =
        static_cast<int>(std::ceil(std::log10(std::max(-range.lowest, range.highest) / step))) + 2;
    return {range, step, [digits](double value) {
                return QString::number(value, 'g', std::clamp(digits, 4, 17)).replace('-', u'−');
            }};
}

void Chart::rebuild()
{
    m_isBuilt = false;
    update();
}

QMargins Chart::plotMargins() const
{
    return {fontMetrics().horizontalAdvance("−0.000e+0"), 10, 22, fontMetrics().height() + 10};
}

QRectF Chart::plotRect() const
{
    return rect().marginsRemoved(plotMargins());
}

QPointF Chart::toPlot(double x, double y) const
{
    return {fractionOf(x, xScale.range), fractionOf(y, yScale.range)};
}

double Chart::xAt(double pixel) const
{
    return std::lerp(xScale.range.lowest, xScale.range.highest,
                     std::clamp((pixel - plotRect().left()) / plotRect().width(), 0.0, 1.0));
}

void Chart::addSeries(QAbstractSeries *series)
{
    m_chart->addSeries(series);
    for (const auto side : {Qt::AlignBottom, Qt::AlignLeft}) {
        auto *axis = new QValueAxis;
        axis->hide();
        m_chart->addAxis(axis, side);
        series->attachAxis(axis);
        axis->setRange(0, 1);
    }
}

void Chart::paintTicks(QPainter &painter, const Scale &scale, Qt::Orientation orientation) const
{
    const QRectF plot = plotRect();
    const double first = scale.step > 0 ? std::ceil(scale.range.lowest / scale.step) : 0;
    for (int tick = 0;
         scale.step > 0 && tick < 40 && (first + tick) * scale.step <= scale.range.highest;
         ++tick) {
        const double value = ((first + tick) * scale.step) + 0.0; // no minus zero
        const double along = fractionOf(value, scale.range);
        const double x = std::round(plot.left() + (along * plot.width()));
        const double y = std::round(plot.bottom() - (along * plot.height()));
        const bool isX = orientation == Qt::Horizontal;
        painter.fillRect(isX ? QRectF(x, plot.bottom(), 1, 4)
                             : QRectF(plot.left(), y, plot.width(), 1),
                         Theme::current().border);
        const Qt::Alignment side =
            isX ? Qt::AlignHCenter | Qt::AlignTop : Qt::AlignRight | Qt::AlignVCenter;
        painter.drawText(isX ? QRectF(x - 80, plot.bottom() + 5, 160, 40)
                             : QRectF(0, y - 20, plot.left() - 7, 40),
                         scale.label(value), QTextOption(side));
    }
}

void Chart::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), Theme::current().base);
    painter.setPen(Theme::current().dim);
    if (hasMessage()) {
        painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                         m_message);
        return;
    }
    if (!std::exchange(m_isBuilt, true)) {
        m_chart->removeAllSeries();
        for (QAbstractAxis *axis : m_chart->axes()) {
            m_chart->removeAxis(axis);
            delete axis;
        }
        build();
        m_chart->setGeometry(rect());
        m_chart->setPlotArea(plotRect());
        m_chart->layout()->activate();
    }
    paintTicks(painter, xScale, Qt::Horizontal);
    paintTicks(painter, yScale, Qt::Vertical);
    paintUnder(painter);
    painter.setRenderHint(QPainter::Antialiasing, hasCurves());
    m_scene->render(&painter, rect(), rect());
    paintOver(painter);
    paintFocusRing(*this, painter);
}

void Chart::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange)
        rebuild();
}

void Chart::resizeEvent(QResizeEvent * /*event*/)
{
    rebuild();
}

} // namespace smith
