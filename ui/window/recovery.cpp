#include "ui/window/recovery.h"

#include "core/base/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

JournalKeeper::JournalKeeper(Document &document, QObject *parent)
    : QObject(parent), m_document(document), m_journal(document.folder())
{
    connect(&document, &Document::modelChanged, this, &JournalKeeper::update);
    connect(&document, &Document::saved, this, &JournalKeeper::update);
}

void JournalKeeper::update()
{
    const History &history = m_document.history();
    const Storage &storage = m_document.storage();
    // Where the file on disk is no start for the edits, the model as it was opened is.
    auto sinceSave =
        storage.stamp || !history.isModified() ? history.stepsSinceSave() : std::nullopt;
    const Ref<Model> base = sinceSave ? nullptr : history.steps().front().model;
    auto steps = sinceSave ? *std::move(sinceSave) : history.stepsSinceOpening();
    m_job.start(
        [this, steps = std::move(steps), base, storage](const Progress &progress) {
            return m_journal.write(steps, base, storage, progress);
        },
        [this](const Result<> &written) {
            if (!written && written.error().code != ErrorCode::Cancelled)
                Q_EMIT m_document.announced(
                    "Until you save, your edits would not survive a crash: " +
                    toQt(written.error().message));
        });
}

Result<Restored> restore(const AbandonedJournal &journal, const Progress &progress)
{
    TRY_ASSIGN(const OpenedModel start, journal.openStart());
    Restored restored{History(start.model), start.storage};
    for (const Edit &edit : journal.recipe.value().edits) {
        TRY_ASSIGN(const Applied applied, apply(restored.history.current(), edit, progress));
        restored.history.add(applied);
        restored.storage.otherSources.add(applied.filesRead);
    }
    if (journal.source().has_base_path() && !start.storage.path.empty()) {
        // A new name was chosen for these edits already.
        if (start.storage.path != start.storage.openedPath)
            restored.history.markSaved(restored.history.current());
        // What is on disk is none of the steps. If it cannot be read, any other snapshot says so.
        const auto onDisk = openModel(start.storage.path, progress);
        restored.history.markSaved(onDisk ? onDisk->model
                                          : std::make_shared<const Model>(*start.model));
    }
    return restored;
}

void offerRecovery(QWidget *parent, std::vector<Ref<AbandonedJournal>> journals,
                   const std::function<void(const Ref<AbandonedJournal> &)> &onRestore)
{
    if (journals.empty())
        return;
    const Ref<AbandonedJournal> journal = journals.back();
    journals.pop_back();
    const auto next = [=] { offerRecovery(parent, journals, onRestore); };
    const Path source = journal->source().path().empty() ? Path("the sample")
                                                         : pathFromText(journal->source().path());
    const std::size_t count = journal->recipe ? journal->recipe->edits.size() : 0;
    const QString edits = count == 0 ? "undone edits" : toQt(counted(count, "unsaved edit"));
    const Answer discard{"&Discard", [=] {
                             journal->discard();
                             next();
                         }};
    if (journal->canBeRestored()) {
        const auto restoreIt = [=] {
            onRestore(journal);
            next();
        };
        return ask(parent, QString("Restore %1 to %2?").arg(edits, pathText(source.filename())),
                   "Onnxsmith ended before " + pathText(source) +
                       " was saved. Cancel asks again at the next start.",
                   {{"&Restore", restoreIt}, discard}, next);
    }
    const auto keep = [=] {
        askEither(parent, "The edits are kept",
                  "Model > Apply a Recipe replays them from\n" + pathText(journal->setAside()),
                  {{"OK", next}});
    };
    ask(parent, "Unsaved edits cannot be restored",
        journal->recipe ? QString("%1 has changed or is gone since Onnxsmith ended with %2 to it. "
                                  "You can keep them as a recipe, and apply that to any export.")
                              .arg(pathText(source), edits)
                        : asSentence(journal->recipe.error().message),
        {{"&Keep as a Recipe", keep}, discard}, next);
}

} // namespace smith
