#include "ui/charts/bar_chart.h"

#include "ui/widgets/elision.h"
#include "ui/widgets/plain_text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QScrollArea>
#include <QtCharts/QBarSet>
#include <QtCharts/QChart>
#include <QtCharts/QHorizontalStackedBarSeries>

#include <cfloat>

namespace smith {

BarChart::BarChart()
{
    setFocusPolicy(Qt::TabFocus);
}

void BarChart::setBars(std::vector<Bar> bars)
{
    m_bars = std::move(bars);
    const std::vector<std::string> labels(
        std::from_range,
        m_bars | std::views::transform([](const Bar &bar) { return bar.label.toStdString(); }));
    m_tellingParts = tellingParts(std::vector<std::string_view>(std::from_range, labels));
    m_current.reset();
    setFixedHeight(rowHeight() * std::max(static_cast<int>(m_bars.size()), 2));
    setMessage(m_bars.empty() ? "None" : "");
}

QRect BarChart::rowRect(std::size_t index) const
{
    return {0, static_cast<int>(index) * rowHeight(), width(), rowHeight()};
}

std::optional<std::size_t> BarChart::barAt(QPoint point) const
{
    const auto index = static_cast<std::size_t>(point.y() / rowHeight());
    return rect().contains(point) && index < m_bars.size() ? std::optional(index) : std::nullopt;
}

double BarChart::largestAmount() const
{
    return std::ranges::fold_left(m_bars, DBL_MIN, [](double largest, const Bar &bar) {
        return std::max({largest, bar.amount, bar.formerAmount});
    });
}

QMargins BarChart::plotMargins() const
{
    int labels = 0;
    int amounts = 0;
    for (const Bar &bar : m_bars) {
        labels = std::max(labels, fontMetrics().horizontalAdvance(bar.label));
        amounts = std::max(amounts, fontMetrics().horizontalAdvance(bar.amountText));
    }
    return {std::min(labels + 16, width() * 11 / 20), 0, amounts + 14,
            height() - (rowHeight() * static_cast<int>(m_bars.size()))};
}

void BarChart::build()
{
    if (m_bars.empty())
        return;
    const Theme &theme = Theme::current();
    const double largest = largestAmount();
    auto *series = new QHorizontalStackedBarSeries;
    series->setBarWidth(0.6);
    // A set has one colour, so each bar is a set. The first row is the last from below.
    for (std::size_t index = 0; index < m_bars.size(); ++index) {
        auto *set = new QBarSet({});
        QList<qreal> lengths(std::ssize(m_bars));
        lengths[lengths.size() - 1 - static_cast<qsizetype>(index)] = std::max(
            m_bars[index].amount / largest,
            m_bars[index].amount == 0 && m_bars[index].formerAmount > 0 ? 0
                                                                        : 1.5 / plotRect().width());
        set->append(lengths);
        series->append(set);
    }
    addSeries(series);
    chart().axes(Qt::Vertical).front()->setRange(-0.5, static_cast<double>(m_bars.size()) - 0.5);
    for (const auto &[set, bar] : std::views::zip(series->barSets(), m_bars)) {
        set->setBrush(bar.category ? categoryColor(*bar.category, theme) : theme.accent);
        set->setPen(Qt::NoPen);
    }
}

void BarChart::paintUnder(QPainter &painter)
{
    if (m_current) {
        QPainterPath row;
        row.addRoundedRect(rowRect(*m_current), 4, 4);
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillPath(row, hasFocus() ? Theme::current().selection : Theme::current().hover);
        painter.restore();
    }
    const QRectF plot = plotRect();
    const double largest = largestAmount();
    for (const auto &[index, bar] : m_bars | std::views::enumerate) {
        QColor faint = Theme::current().faint;
        faint.setAlpha(80);
        painter.fillRect(QRectF(plot.left(), (static_cast<double>(index) + 0.2) * rowHeight(),
                                plot.width() * bar.formerAmount / largest, 0.6 * rowHeight()),
                         faint);
    }
}

void BarChart::paintOver(QPainter &painter)
{
    const QRectF plot = plotRect();
    const double largest = largestAmount();
    for (std::size_t index = 0; index < m_bars.size(); ++index) {
        const Bar &bar = m_bars[index];
        const QRectF row = rowRect(index);
        const QRectF label(6, row.top(), plot.left() - 14, row.height());
        painter.setPen(Theme::current().text);
        painter.drawText(label, Qt::AlignVCenter,
                         elidedName(fontMetrics(), bar.label, m_tellingParts[index],
                                    static_cast<int>(label.width())));
        painter.setPen(Theme::current().dim);
        painter.drawText(
            row.adjusted(plot.left() +
                             (plot.width() * std::max(bar.amount, bar.formerAmount) / largest) + 7,
                         0, 0, 0),
            Qt::AlignVCenter, bar.amountText);
    }
}

bool BarChart::event(QEvent *event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::MouseMove || type == QEvent::MouseButtonRelease) {
        const auto &mouse = static_cast<const QMouseEvent &>(*event);
        m_current = barAt(mouse.position().toPoint());
        setCursor(m_current ? Qt::PointingHandCursor : Qt::ArrowCursor);
        setToolTip(m_current
                       ? asToolTip(m_bars[*m_current].label + "\n" + m_bars[*m_current].amountText)
                       : QString());
        update();
        if (m_current && mouse.button() == Qt::LeftButton)
            Q_EMIT chosen(*m_current);
        return true;
    }
    if (type == QEvent::Leave || type == QEvent::FocusOut || type == QEvent::FocusIn) {
        m_current = type == QEvent::FocusIn && !m_bars.empty() ? std::optional(0UZ) : std::nullopt;
        update();
    }
    return type == QEvent::MouseButtonPress || Chart::event(event);
}

void BarChart::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (m_current && (key == Qt::Key_Up || key == Qt::Key_Down))
        m_current = (*m_current + (key == Qt::Key_Down ? 1 : m_bars.size() - 1)) % m_bars.size();
    else if (m_current && (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space))
        Q_EMIT chosen(*m_current);
    else
        Chart::keyPressEvent(event);
    update();
    for (QWidget *outer = parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto *area = qobject_cast<QScrollArea *>(outer))
            area->ensureWidgetVisible(this, 0, rowHeight());
    }
}

// This is the part that a scroll area keeps in view.
QVariant BarChart::inputMethodQuery(Qt::InputMethodQuery query) const
{
    return query == Qt::ImCursorRectangle ? rowRect(m_current.value_or(0))
                                          : Chart::inputMethodQuery(query);
}

} // namespace smith
