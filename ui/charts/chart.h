// What all charts share. Qt Charts is GPLv3 and deprecated, so only this folder names it: it draws
// the series and the grid, and the labels are painted here, since it would read them as HTML.
#pragma once

#include "core/model/tensor/histogram.h"

#include <QWidget>

class QAbstractAxis;
class QAbstractSeries;
class QChart;
class QGraphicsScene;

namespace smith {

class Chart : public QWidget
{
public:
    Chart();

    /// Shown in place of the chart; empty for none.
    void setMessage(const QString &message);

protected:
    struct Scale
    {
        Interval range{0, 1};
        double step = 0; // between ticks; 0 for none
        std::function<QString(double)> label;
    };

    /// A scale with about this many ticks, at round numbers.
    static Scale scaleOver(Interval range, int ticks);

    /// Has `build` called before the next paint.
    void rebuild();
    /// Adds the series, in the current theme's colours.
    virtual void build() = 0;
    virtual bool hasCurves() const { return false; }
    virtual QMargins plotMargins() const;
    virtual void paintUnder(QPainter & /*painter*/) {}
    virtual void paintOver(QPainter & /*painter*/) {}

    /// Takes the series over. The scales are set first, and its points go through `toPlot`.
    void addSeries(QAbstractSeries *series);
    /// From 0 to 1 on each axis: Qt Charts takes a range of tiny numbers for an empty one.
    QPointF toPlot(double x, double y) const;
    QRectF plotRect() const;
    double xAt(double pixel) const;
    QChart &chart() { return *m_chart; }
    bool hasMessage() const { return !m_message.isEmpty(); }

    void paintEvent(QPaintEvent *event) override;
    void changeEvent(QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

    Scale xScale;
    Scale yScale;

private:
    void paintTicks(QPainter &painter, const Scale &scale, Qt::Orientation orientation) const;

    QGraphicsScene *m_scene;
    QChart *m_chart;
    QString m_message;
    bool m_isBuilt = false;
};

} // namespace smith
