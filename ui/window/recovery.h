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

/// Asks about one after another, and calls `onRestore` for each that the user wants back.
void offerRecovery(QWidget *parent, std::vector<Ref<AbandonedJournal>> journals,
                   const std::function<void(const Ref<AbandonedJournal> &)> &onRestore);

} // namespace smith
