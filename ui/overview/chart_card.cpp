#include "ui/overview/chart_card.h"

#include "core/base/text.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/chart_picture.h"
#include "ui/tensor/tensor_choices.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace smith {

namespace {

std::string amountText(ChartCard::Unit unit, double amount)
{
    const auto whole = static_cast<std::uint64_t>(std::min(amount, 1e19));
    if (unit == ChartCard::Unit::Seconds)
        return durationText(amount);
    if (unit == ChartCard::Unit::Bytes)
        return byteSize(whole);
    return unit == ChartCard::Unit::Count ? roundedCount(amount) : grouped(whole);
}

} // namespace

Card::Card(const QString &title)
    : heading(new ElidedLabel(title)), header(new QHBoxLayout), content(new QVBoxLayout)
{
    setObjectName("card");

    heading->setFont(scaledFont(1.05, QFont::DemiBold));
    heading->setMinimumHeight(fontMetrics().height() + 10);
    header->setContentsMargins(6, 0, 0, 0);
    header->addWidget(heading, 1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 8, 10, 12);
    layout->setSpacing(6);
    layout->addLayout(header);
    layout->addLayout(content);
    layout->addStretch();
}

ChartCard::ChartCard(const QString &title, Document &document)
    : Card(title), m_document(document), m_measure(new QComboBox), m_chart(new BarChart)
{
    m_chart->setAccessibleName(title);
    m_chart->setBars({});
    m_measure->setAccessibleName(title + ": measure");
    m_measure->setProperty("cell", true);
    m_measure->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_measure->hide();
    header->insertWidget(0, m_measure);
    header->addWidget(makeToolButton("picture", "Save " + title + " as a Picture…", [this, title] {
        const QString measure =
            m_series.size() > 1 ? " (" + m_measure->currentText().toLower() + ")" : "";
        saveChartPicture(*m_chart, title + measure, m_document.storage(),
                         std::bind_front(&Document::announced, &m_document));
    }));
    content->addWidget(m_chart);
    connect(m_measure, &QComboBox::activated, this, &ChartCard::showSeries);
    connect(m_chart, &BarChart::chosen, this, &ChartCard::choose);
}

void ChartCard::setSeries(Ref<Model> model, std::vector<Series> series)
{
    m_model = std::move(model);
    m_series = std::move(series);
    for (const Series &one : m_series | std::views::drop(m_measure->count()))
        m_measure->addItem(one.name);
    // "Bytes ▾ by module".
    m_measure->setVisible(m_series.size() > 1);
    if (const QString title = m_chart->accessibleName(); m_series.size() > 1)
        heading->setText(title.mid(title.indexOf(' ') + 1));
    showSeries();
}

void ChartCard::setMessage(const QString &message)
{
    m_chart->setBars({});
    m_chart->setMessage(message);
}

void ChartCard::showSeries()
{
    const Series &series = m_series[static_cast<std::size_t>(m_measure->currentIndex())];
    std::vector<BarChart::Bar> bars;
    for (const Portion &portion : series.portions) {
        bars.push_back({displayName(portion.label), portion.amount,
                        toQt(amountText(series.unit, portion.amount)), portion.category});
    }
    m_chart->setBars(std::move(bars));
}

void ChartCard::choose(std::size_t index)
{
    Portions &portions = m_series[static_cast<std::size_t>(m_measure->currentIndex())].portions;
    const Portion &portion = portions[index];
    if (!portion.others.empty()) {
        openOthers(portions, index);
        showSeries();
    } else if (portion.tensor)
        m_document.select(selectionOf(*m_model, *portion.tensor));
    else if (!portion.nodes.empty())
        m_document.select(Selection::ofNodes(portion.nodes));
}

} // namespace smith
