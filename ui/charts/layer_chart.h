// A relative error along a model, on a logarithmic scale. A point can be chosen by mouse and keys.
#pragma once

#include "ui/charts/chart.h"

#include <optional>
#include <vector>

namespace smith {

class LayerChart : public Chart
{
    Q_OBJECT

public:
    struct Point
    {
        QString label;
        double error = 0;
        std::optional<double> formerError; // shown faintly behind it
    };

    LayerChart();
    void setPoints(std::vector<Point> points);
    const std::vector<Point> &points() const { return m_points; }
    void setCurrent(std::optional<std::size_t> index);
    QPointF positionOf(std::size_t index) const;

Q_SIGNALS:
    void chosen(std::size_t index);

protected:
    void build() override;
    bool hasCurves() const override { return true; }
    void paintOver(QPainter &painter) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    QPointF plotted(std::size_t index, double error) const;
    std::size_t pointNear(QPointF place) const;

    std::vector<Point> m_points;
    std::optional<std::size_t> m_current;
};

} // namespace smith
