// A tensor's statistics beside its histogram, heat map or range per channel. Each is worked out in
// the background, and only when it is shown.
#pragma once

#include "core/model/tensor/plane.h"
#include "core/model/tensor/statistics.h"
#include "ui/jobs/job.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QPushButton;
class QTabWidget;

namespace smith {

class Chart;
class HeatMapChart;
class HistogramChart;
class PictureChart;
class RangeChart;

class TensorCharts : public QWidget
{
    Q_OBJECT

public:
    TensorCharts();

    /// `isSameTensor` keeps the zoom, and the old figures until the new ones are there.
    void showTensor(const TensorData &tensor, const PlaneChoice &plane, bool isSameTensor);
    void showPlane(const PlaneChoice &plane);
    /// If the tensor looks like one.
    void preferPicture();
    void stop();

    QWidget &currentChart() const;

Q_SIGNALS:
    void cellChosen(std::uint64_t row, std::uint64_t column);
    void pictureRequested();

private:
    void measure();
    void showStatistics(const StatisticsText &rows);
    void drawCurrentChart();
    void showFailure(const Error &error, Chart &chart);

    TensorData m_data;
    PlaneChoice m_plane;
    std::optional<Interval> m_window;
    Interval m_range;
    QFormLayout *m_figures;
    QTabWidget *m_tabs;
    HistogramChart *m_histogram;
    HeatMapChart *m_heatMap;
    RangeChart *m_ranges;
    PictureChart *m_picture;
    QPushButton *m_retry;
    QPushButton *m_wholeRange;
    QCheckBox *m_logarithmic;
    QComboBox *m_channelAxis;
    Job m_statisticsJob{this};
    Job m_chartJob{this};
};

} // namespace smith
