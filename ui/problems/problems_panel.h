// The document's errors and warnings, and the declarations that saving will correct. Choosing one
// selects its node.
#pragma once

#include "ui/document/document.h"

#include <QListWidget>

namespace smith {

class ProblemsPanel : public QListWidget
{
public:
    explicit ProblemsPanel(Document &document);

private:
    void refresh();
    void addRow(const QIcon &symbol, const Subject &subject, const QString &text,
                const QString &label);
    void selectSubjectOf(const QListWidgetItem *row);

    Document &m_document;
    std::vector<Subject> m_subjects;
    std::vector<Fix> m_fixes;
    std::string m_unneeded; // what pruning would drop
    Job m_job{this};
};

/// "2 errors, 1 warning", or "No problems".
QString problemCounts(const Problems &problems);

} // namespace smith
