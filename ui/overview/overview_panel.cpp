#include "ui/overview/overview_panel.h"

#include "core/base/text.h"
#include "ui/overview/operations_card.h"
#include "ui/overview/scan_card.h"
#include "ui/theme/theme.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QScrollArea>

namespace smith {

OverviewPanel::OverviewPanel(Document &document)
    : m_document(document),
      m_columns(new QBoxLayout(QBoxLayout::LeftToRight)),
      m_operators(new ChartCard("Operators", document)),
      m_modules(new ChartCard("Weights by module", document)),
      m_types(new ChartCard("Weights by element type", document)),
      m_largest(new ChartCard("Largest tensors", document)),
      m_operations(new OperationsCard(document)),
      m_scan(new ScanCard(document))
{
    constexpr int gap = 10;
    auto *totals = new QHBoxLayout;
    for (const auto &[figure, name] :
         std::views::zip(m_totals, std::array{"Nodes", "Parameters", "Weights", "MACs"})) {
        auto *tile = new QFrame;
        tile->setObjectName("card");
        figure = plainLabel("…");
        figure->setAccessibleName(name);
        figure->setFont(scaledFont(1.55, QFont::DemiBold));
        auto *lines = new QVBoxLayout(tile);
        lines->setContentsMargins(16, 10, 6, 10);
        lines->setSpacing(0);
        lines->addWidget(figure);
        lines->addWidget(new ElidedLabel(name, "dim"));
        totals->addWidget(tile, 1);
    }
    for (const auto &cards : {std::array<QWidget *, 3>{m_operators, m_operations, m_scan},
                              {m_modules, m_largest, m_types}}) {
        auto *column = new QVBoxLayout;
        for (QWidget *card : cards)
            column->addWidget(card);
        column->addStretch();
        m_columns->addLayout(column, 1);
    }
    auto *page = new QWidget;
    auto *rows = new QVBoxLayout(page);
    rows->setContentsMargins(gap, gap, gap, gap);
    rows->setSpacing(gap);
    rows->addLayout(totals);
    rows->addLayout(m_columns);
    rows->addStretch();
    auto *scroller = new QScrollArea;
    scroller->setObjectName("overview");
    scroller->setWidget(page);
    scroller->setWidgetResizable(true);
    (new QVBoxLayout(this))->addWidget(scroller);
    layout()->setContentsMargins({});
    setFocusProxy(scroller);

    connect(&document, &Document::modelChanged, this, &OverviewPanel::invalidate);
    connect(&document, &Document::costCounted, this, &OverviewPanel::invalidate);
    connect(m_operations, &OperationsCard::totalChanged, m_totals[3], &QLabel::setText);
}

void OverviewPanel::resizeEvent(QResizeEvent * /*event*/)
{
    m_columns->setDirection(width() >= fontMetrics().horizontalAdvance(QString(84, '0'))
                                ? QBoxLayout::LeftToRight
                                : QBoxLayout::TopToBottom);
}

void OverviewPanel::refresh()
{
    m_operations->recount();
    if (std::exchange(m_model, m_document.model()) == m_model)
        return;
    m_job.start(
        [model = m_model](const Progress &) { return overviewOf(*model); },
        [this, model = m_model](const Overview &overview) { showOverview(model, overview); });
}

void OverviewPanel::showOverview(const Ref<Model> &model, const Overview &overview)
{
    using Unit = ChartCard::Unit;
    m_totals[0]->setText(toQt(grouped(overview.nodeCount)));
    m_totals[1]->setText(toQt(roundedCount(static_cast<double>(overview.weights.elements))));
    m_totals[1]->setToolTip(toQt(counted(overview.weights.elements, "element") +
                                 " in initializers, Constants and attributes"));
    m_totals[2]->setText(toQt(byteSize(overview.weights.bytes)));
    m_operators->setSeries(model, {{{}, Unit::Operators, overview.operators}});
    m_modules->setSeries(model, {{"Parameters", Unit::Count, overview.parametersByModule},
                                 {"Bytes", Unit::Bytes, overview.bytesByModule}});
    m_types->setSeries(model, {{"Parameters", Unit::Count, overview.parametersByType},
                               {"Bytes", Unit::Bytes, overview.bytesByType}});
    m_largest->setSeries(model, {{{}, Unit::Bytes, overview.largestTensors}});
    m_scan->restart(overview.weights.bytes);
}

} // namespace smith
