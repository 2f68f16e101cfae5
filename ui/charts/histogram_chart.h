// A histogram. Dragging across it, the wheel, or + and − ask for another window of values.
#pragma once

#include "ui/charts/chart.h"

namespace smith {

class HistogramChart : public Chart
{
    Q_OBJECT

public:
    HistogramChart();

    void setHistogram(Histogram histogram);
    const Histogram &histogram() const { return m_histogram; }
    void setLogarithmic(bool isLogarithmic);

Q_SIGNALS:
    /// Nothing for all values.
    void windowRequested(std::optional<smith::Interval> window);

protected:
    void build() override;
    void paintOver(QPainter &painter) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    double edge(std::size_t bin) const;
    void zoomAbout(double pixel, double factor);

    Histogram m_fine;
    Histogram m_histogram; // as it is drawn
    bool m_isLogarithmic = false;
    std::optional<std::pair<double, double>> m_drag; // in pixels
};

} // namespace smith
