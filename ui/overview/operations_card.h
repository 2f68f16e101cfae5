// Multiply-accumulates by module, for sizes that the user can set, and the nodes that are not in
// the count.
#pragma once

#include "core/analysis/operation_count.h"
#include "ui/overview/chart_card.h"

class QFormLayout;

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
    void showSizes(const InputSizes &open);

    Document &m_document;
    InputSizes m_sizes;
    QFormLayout *m_sizeRows;
    LinkList *m_uncounted;
    Job m_job{this};
};

} // namespace smith
