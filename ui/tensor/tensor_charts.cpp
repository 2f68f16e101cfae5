#include "ui/tensor/tensor_charts.h"

#include "ui/charts/heat_map_chart.h"
#include "ui/charts/histogram_chart.h"
#include "ui/charts/picture_chart.h"
#include "ui/charts/range_chart.h"
#include "ui/jobs/job_bar.h"
#include "ui/pictures/tensor_picture.h"
#include "ui/theme/theme.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QFrame>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>

namespace smith {

TensorCharts::TensorCharts()
    : m_figures(new QFormLayout),
      m_tabs(new QTabWidget),
      m_histogram(new HistogramChart),
      m_heatMap(new HeatMapChart),
      m_ranges(new RangeChart),
      m_picture(new PictureChart),
      m_retry(new QPushButton("Compute")),
      m_wholeRange(new QPushButton("Reset")),
      m_logarithmic(new QCheckBox("Log")),
      m_channelAxis(new QComboBox)
{
    setObjectName("panel");
    setAttribute(Qt::WA_StyledBackground);
    auto *figures = new QFrame;
    figures->setObjectName("statistics");
    figures->setLayout(m_figures);
    figures->setMinimumWidth(fontMetrics().horizontalAdvance("Deviation  −0.0000000e−00") + 36);
    m_figures->setContentsMargins(14, 10, 12, 8);
    m_figures->setVerticalSpacing(5);
    m_figures->setHorizontalSpacing(12);

    m_tabs->addTab(m_histogram, "Histogram");
    m_tabs->addTab(m_heatMap, "Heat Map");
    m_tabs->addTab(m_ranges, "Channels");
    m_tabs->addTab(m_picture, "Picture");
    auto *corner = new QWidget;
    auto *options = new QHBoxLayout(corner);
    options->setContentsMargins(0, 0, 6, 2);
    for (QWidget *option :
         std::initializer_list<QWidget *>{m_retry, m_wholeRange, m_logarithmic, m_channelAxis})
        options->addWidget(option);
    options->addWidget(makeToolButton("picture", "Save the Chart as a Picture…",
                                      [this] { Q_EMIT pictureRequested(); }));
    m_tabs->setCornerWidget(corner);
    m_retry->setFlat(true);
    m_retry->hide();
    m_wholeRange->setFlat(true);
    m_wholeRange->setToolTip("Show the whole range again");
    m_logarithmic->setToolTip("Count on a logarithmic scale, which shows outliers");
    m_channelAxis->setAccessibleName("Channel axis");
    m_channelAxis->setProperty("cell", true);
    m_channelAxis->setSizeAdjustPolicy(QComboBox::AdjustToContents);

    auto *layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(figures, 0, 0);
    layout->addWidget(m_tabs, 0, 1);
    layout->setColumnStretch(1, 1);
    layout->setRowStretch(0, 1);
    for (const auto &[job, text] :
         {std::pair{&m_statisticsJob, "Statistics"}, {&m_chartJob, "Chart"}}) {
        auto *bar = new JobBar(*job);
        bar->setText(text);
        layout->addWidget(bar, layout->rowCount(), 0, 1, 2);
    }

    connect(m_tabs, &QTabWidget::currentChanged, this, &TensorCharts::drawCurrentChart);
    connect(m_channelAxis, &QComboBox::activated, this, &TensorCharts::drawCurrentChart);
    connect(m_logarithmic, &QCheckBox::toggled, m_histogram, &HistogramChart::setLogarithmic);
    connect(m_heatMap, &HeatMapChart::chosen, this, &TensorCharts::cellChosen);
    connect(m_retry, &QPushButton::clicked, this, [this] { showTensor(m_data, m_plane, true); });
    connect(m_wholeRange, &QPushButton::clicked, this,
            [this] { Q_EMIT m_histogram->windowRequested(std::nullopt); });
    connect(m_histogram, &HistogramChart::windowRequested, this,
            [this](std::optional<Interval> window) {
                const bool isPart = window && (window->lowest > m_range.lowest ||
                                               window->highest < m_range.highest);
                if (std::exchange(m_window, isPart ? window : std::nullopt) != m_window)
                    measure();
            });
}

QWidget &TensorCharts::currentChart() const
{
    return *m_tabs->currentWidget();
}

void TensorCharts::showTensor(const TensorData &tensor, const PlaneChoice &plane, bool isSameTensor)
{
    const bool hasSameShape = m_data.dims == tensor.dims;
    m_data = tensor;
    m_plane = plane;
    m_retry->hide();
    if (!isSameTensor) {
        m_window.reset();
        showStatistics({});
        for (Chart *chart :
             std::initializer_list<Chart *>{m_histogram, m_heatMap, m_ranges, m_picture})
            chart->setMessage(" ");
    }
    if (!hasSameShape) {
        m_channelAxis->clear();
        for (std::size_t axis = 0; axis < tensor.dims.size(); ++axis)
            m_channelAxis->addItem(QString("axis %1").arg(axis));
        m_channelAxis->setCurrentIndex(static_cast<int>(plane.rowAxis));
    }
    const bool isPicture = looksLikePicture(tensor);
    if (!isPicture && m_tabs->currentWidget() == m_picture)
        m_tabs->setCurrentWidget(m_histogram);
    m_tabs->setTabVisible(m_tabs->indexOf(m_picture), isPicture);
    measure();
    drawCurrentChart();
}

void TensorCharts::preferPicture()
{
    if (looksLikePicture(m_data))
        m_tabs->setCurrentWidget(m_picture);
}

void TensorCharts::showPlane(const PlaneChoice &plane)
{
    m_plane = plane;
    if (m_tabs->currentWidget() == m_heatMap)
        drawCurrentChart();
}

void TensorCharts::stop()
{
    m_statisticsJob.abandon();
    m_chartJob.abandon();
}

void TensorCharts::measure()
{
    m_wholeRange->setVisible(m_window && m_tabs->currentWidget() == m_histogram);
    m_statisticsJob.start(
        [data = m_data, window = m_window](const Progress &progress) {
            return statisticsOf(data, progress, window);
        },
        [this](const Result<Statistics> &statistics) {
            showStatistics(statistics ? describeStatistics(*m_data.type, *statistics)
                                      : StatisticsText());
            if (!statistics)
                return showFailure(statistics.error(), *m_histogram);
            m_range = statistics->range;
            m_histogram->setHistogram(statistics->histogram);
            if (m_window && statistics->histogram.counts.empty())
                m_histogram->setMessage("No values in this range");
        });
}

void TensorCharts::showStatistics(const StatisticsText &rows)
{
    clearForm(*m_figures);
    for (const auto &[name, value] : rows) {
        QLabel *figure = plainLabel(
            toQt(value), (name == "NaN" || name == "Inf") && value != "0" ? "error" : "");
        figure->setAccessibleName(toQt(name));
        figure->setAlignment(Qt::AlignRight);
        figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
        m_figures->addRow(plainLabel(toQt(name), "dim"), figure);
    }
}

void TensorCharts::showFailure(const Error &error, Chart &chart)
{
    chart.setMessage(asSentence(error.message));
    m_retry->setVisible(error.code == ErrorCode::Cancelled);
}

void TensorCharts::drawCurrentChart()
{
    constexpr std::size_t heatMapSide = 1024;
    const QWidget *shown = m_tabs->currentWidget();
    m_logarithmic->setVisible(shown == m_histogram);
    m_wholeRange->setVisible(m_window && shown == m_histogram);
    m_channelAxis->setVisible(shown == m_ranges && m_data.dims.size() > 1);
    if (shown == m_heatMap) {
        m_chartJob.start(
            [data = m_data, plane = planeOf(m_data.dims, m_plane)](const Progress &progress) {
                return heatMapOf(data, plane, heatMapSide, progress);
            },
            [this](Result<HeatMap> map) {
                map ? m_heatMap->setMap(*std::move(map)) : showFailure(map.error(), *m_heatMap);
            });
    } else if (shown == m_ranges) {
        m_chartJob.start(
            [data = m_data,
             axis = static_cast<std::size_t>(std::max(m_channelAxis->currentIndex(), 0))](
                const Progress &progress) { return channelRangesOf(data, axis, progress); },
            [this](Result<ChannelRanges> ranges) {
                ranges ? m_ranges->setRanges(*std::move(ranges))
                       : showFailure(ranges.error(), *m_ranges);
            });
    } else if (shown == m_picture) {
        m_chartJob.start(std::bind_front(pictureOfTensor, m_data),
                         [this](const Result<QImage> &picture) {
                             picture ? m_picture->setPicture(*picture)
                                     : showFailure(picture.error(), *m_picture);
                         });
    } else {
        m_chartJob.abandon();
    }
}

} // namespace smith
