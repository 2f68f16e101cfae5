// Keeps a document's journal up to date, and offers back the edits that a crash has left.
#pragma once

#include "core/transform/history/journal.h"
#include "ui/document/document.h"

class QWidget;

namespace smith {

class JournalKeeper : public QObject
{
    Q_OBJECT

public:
    JournalKeeper(Document &document, QObject *parent);

private:
    void update();

    Document &m_document;
    Journal m_journal;
    Job m_job{this};
};

struct Restored
{
    History history;
    Storage storage;
};
/// Makes the journal's edits again. It may take long.
Result<Restored> restore(const AbandonedJournal &journal, const Progress &progress);

/// Asks about each, and returns those to restore.
std::vector<Ref<AbandonedJournal>> offerRecovery(QWidget *parent, const Path &root);

} // namespace smith
