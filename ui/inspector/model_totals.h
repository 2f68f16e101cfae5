// The parameters and multiply-accumulates of a document, which are counted only if they are shown.
#pragma once

#include "ui/document/document.h"
#include "ui/jobs/job.h"

namespace smith {

class ModelTotals : public QObject
{
    Q_OBJECT

public:
    using Facts = std::vector<std::pair<QString, QString>>;

    ModelTotals(Document &document, QObject *parent) : QObject(parent), m_document(document) {}

    /// The latest that are ready. If they are of another snapshot, counting starts.
    const Facts &facts();

Q_SIGNALS:
    void counted();

private:
    Document &m_document;
    std::weak_ptr<const Model> m_counted;
    Facts m_facts{{"Parameters", "…"}, {"MACs", "…"}};
    Job m_job{this};
};

} // namespace smith
