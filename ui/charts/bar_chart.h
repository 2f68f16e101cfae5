// Labelled horizontal bars, which can be chosen by mouse and by keys.
#pragma once

#include "ui/charts/chart.h"
#include "ui/theme/categories.h"

namespace smith {

class BarChart : public Chart
{
    Q_OBJECT

public:
    struct Bar
    {
        QString label;
        double amount = 0;
        QString amountText;
        std::optional<Category> category; // for its colour
        double formerAmount = 0;          // shown faintly behind it
    };

    BarChart();

    void setBars(std::vector<Bar> bars);
    const std::vector<Bar> &bars() const { return m_bars; }
    QRect rowRect(std::size_t index) const;
    QVariant inputMethodQuery(Qt::InputMethodQuery query) const override;

Q_SIGNALS:
    void chosen(std::size_t index);

protected:
    void build() override;
    QMargins plotMargins() const override;
    void paintUnder(QPainter &painter) override;
    void paintOver(QPainter &painter) override;
    bool event(QEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    int rowHeight() const { return fontMetrics().height() + 7; }
    double largestAmount() const;
    std::optional<std::size_t> barAt(QPoint point) const;

    std::vector<Bar> m_bars;
    std::vector<std::uint64_t> m_tellingParts; // of their labels
    std::optional<std::size_t> m_current;
};

} // namespace smith
