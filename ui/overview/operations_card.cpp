#include "ui/overview/operations_card.h"

#include "core/base/text.h"
#include "ui/links/link_list.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"

#include <QFormLayout>
#include <QLabel>
#include <QSpinBox>

namespace smith {

OperationsCard::OperationsCard(Document &document)
    : ChartCard("Multiply-accumulates by module", document),
      m_document(document),
      m_sizeRows(new QFormLayout),
      m_uncounted(new LinkList)
{
    m_sizeRows->setContentsMargins(6, 4, 0, 0);
    m_sizeRows->setFieldGrowthPolicy(QFormLayout::FieldsStayAtSizeHint);
    m_sizeRows->setVerticalSpacing(4);
    m_uncounted->setAccessibleName("Not counted");
    m_uncounted->hide();
    content->addWidget(m_uncounted);
    content->addLayout(m_sizeRows);
    setMessage("Counting…");
    connect(m_uncounted, &LinkList::followed, &document, &Document::select);
}

void OperationsCard::showSizes(const InputSizes &open)
{
    constexpr std::size_t mostRows = 12;
    if (std::ranges::equal(open | std::views::keys, m_sizes | std::views::keys))
        return;
    m_sizes = open;
    clearForm(*m_sizeRows);
    for (const auto &[name, size] : m_sizes | std::views::take(mostRows)) {
        auto *box = new QSpinBox;
        box->setRange(0, INT_MAX);
        box->setValue(static_cast<int>(size));
        box->setKeyboardTracking(false);
        box->setProperty("cell", true);
        box->setAccessibleName(displayName(name));
        box->setToolTip("The model leaves this size open. It is set here for the count only.");
        m_sizeRows->addRow(plainLabel("With " + displayName(elided(name, 30)) + " =", "dim"), box);
        connect(box, &QSpinBox::valueChanged, this, [this, name](int value) {
            m_sizes[name] = value;
            recount();
        });
    }
}

void OperationsCard::recount()
{
    using Outcome = std::pair<OperationCount, Portions>;
    const Ref<Model> model = m_document.model();
    showSizes(openSizes(*model));
    m_job.start(
        [model, sizes = m_sizes](const Progress &progress) -> Result<Outcome> {
            TRY_ASSIGN(OperationCount count, countOperations(model, sizes, progress));
            Portions portions =
                portionsByModule(*model->graph, buildModuleTree(*model), count.ofNode);
            return Outcome(std::move(count), std::move(portions));
        },
        [this, model](const Result<Outcome> &outcome) {
            if (!outcome)
                return;
            const auto &[count, portions] = *outcome;
            setSeries(model, {{{}, Unit::Count, portions}});
            std::vector<LinkRow> rows;
            for (const auto &[reason, nodes] : count.uncounted) {
                rows.push_back({.text = toQt(counted(nodes.size(), "node") + " not counted:"),
                                .target = Selection::ofNodes(nodes),
                                .tone = RowTone::Link});
                rows.push_back({.text = toQt(reason), .indent = 1, .tone = RowTone::Dim});
            }
            m_uncounted->setVisible(!rows.empty());
            m_uncounted->showRows(std::move(rows));
            Q_EMIT totalChanged(count.uncounted.empty() || count.total > 0
                                    ? (count.uncounted.empty() ? "" : "≥ ") +
                                          toQt(roundedCount(count.total))
                                    : "Unknown");
        });
}

} // namespace smith
