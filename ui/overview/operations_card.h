// Multiply-accumulates by module, at the document's sizes, and the nodes that are not in
// the count.
#pragma once

#include "core/analysis/operation_count.h"
#include "ui/overview/chart_card.h"

namespace smith {

class LinkList;

class OperationsCard : public ChartCard
{
    Q_OBJECT

public:
    explicit OperationsCard(Document &document);

    void recount();

Q_SIGNALS:
    void totalChanged(const QString &total);

private:
    Document &m_document;

    LinkList *m_uncounted;
    Job m_job{this};
};

} // namespace smith
