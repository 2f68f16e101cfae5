#include "ui/overview/operations_card.h"

#include "core/base/text.h"
#include "ui/links/link_list.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"

#include <QLabel>
#include <QVBoxLayout>

namespace smith {

OperationsCard::OperationsCard(Document &document)
    : ChartCard("Multiply-accumulates by module", document),
      m_document(document),

      m_uncounted(new LinkList)
{
    m_uncounted->setAccessibleName("Not counted");
    m_uncounted->hide();
    content->addWidget(m_uncounted);

    setMessage("Counting…");
    connect(m_uncounted, &LinkList::followed, &document, &Document::select);
}

void OperationsCard::recount()
{
    const Ref<RunCost> cost = m_document.cost();
    if (!cost)
        return;
    m_job.start(
        [cost](const Progress &) {
            return portionsByModule(*cost->model->graph, buildModuleTree(*cost->model),
                                    cost->operations.ofNode);
        },
        [this, cost](const Portions &portions) {
            setSeries(cost->model, {{{}, Unit::Count, portions}});
            std::vector<LinkRow> rows;
            for (const auto &[reason, nodes] : cost->operations.uncounted) {
                rows.push_back({.text = toQt(counted(nodes.size(), "node") + " not counted:"),
                                .target = Selection::ofNodes(nodes),
                                .tone = RowTone::Link});
                rows.push_back({.text = toQt(reason), .indent = 1, .tone = RowTone::Dim});
            }
            m_uncounted->setVisible(!rows.empty());
            m_uncounted->showRows(std::move(rows));
            Q_EMIT totalChanged(toQt(cost->describeOperations()));
        });
}

} // namespace smith
