// A plane of a tensor as colours, with their legend.
#pragma once

#include "core/model/tensor/profiles.h"
#include "ui/charts/chart.h"

namespace smith {

class HeatMapChart : public Chart
{
    Q_OBJECT

public:
    HeatMapChart();

    void setMap(HeatMap map);
    const HeatMap &map() const { return m_map; }
    QRectF mapRect() const;

Q_SIGNALS:
    void chosen(std::uint64_t row, std::uint64_t column);

protected:
    void build() override;
    QMargins plotMargins() const override;
    void paintOver(QPainter &painter) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;

private:
    QColor colorOf(double value) const;
    void fitColors(const std::vector<double> &pixels);
    std::optional<std::pair<std::size_t, std::size_t>> cellAt(QPointF point) const;

    HeatMap m_map;
    Interval m_shown; // the values that the colours span
    Interval m_whole;
    bool m_isJoined = false; // a pixel stands for many values
    QImage m_image;
};

} // namespace smith
