// Makes the edits that take time: on a job's thread, and checked for new errors before they count.
#pragma once

#include "ui/document/document.h"

class QWidget;

namespace smith {

/// An edit that was applied to a snapshot, but not yet to the document.
struct Trial
{
    Edit edit;
    Ref<Model> basis;
    Applied applied;
    Problems errors; // that it adds
    Problems doubts;
};

/// Work for a job.
std::function<Result<Trial>(const Progress &)> tryOut(const Document &document, const Edit &edit);

/// Adds it to the history, and selects what it made. The document must be at its basis.
void commitTrial(Document &document, const Trial &trial);

/// The first few, one to a line.
QString listedProblems(const Problems &problems);

class Surgeon : public QObject
{
public:
    Surgeon(Document &document, QWidget *page);

    /// Tells of a refusal, and asks before it adds errors.
    void run(const Edit &edit);
    Job &job() { return m_job; }

private:
    Document &m_document;
    QWidget *m_page;
    Job m_job{this};
};

} // namespace smith
