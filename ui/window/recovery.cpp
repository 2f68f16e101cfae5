#include "ui/window/recovery.h"

#include "core/base/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

JournalKeeper::JournalKeeper(Document &document, const Path &root, QObject *parent)
    : QObject(parent), m_document(document), m_journal(root)
{
    connect(&document, &Document::modelChanged, this, &JournalKeeper::update);
    connect(&document, &Document::saved, this, &JournalKeeper::update);
}

void JournalKeeper::update()
{
    const auto sinceSave = m_document.history().stepsSinceSave();
    const auto steps =
        sinceSave.value_or(std::span<const History::Step>()) | std::ranges::to<std::vector>();
    const auto bytesOf = [](const Edit &edit) { return edit.SerializeAsString(); };
    // Its replay may have failed, or been cancelled.
    const bool hasOldEdits =
        m_old && std::ranges::equal(m_old->recipe->edit(),
                                    steps | std::views::take(m_old->recipe->edit_size()) |
                                        std::views::transform(&History::Step::edit),
                                    {}, bytesOf, bytesOf);
    m_job.start(
        [this, steps, storage = m_document.storage()](const Progress &progress) {
            return m_journal.write(steps, storage, progress);
        },
        [this, hasOldEdits, isTracked = sinceSave.has_value()](const Result<> &written) {
            if (!written || !isTracked)
                Q_EMIT m_document.announced(
                    "Until you save, your edits would not survive a crash: " +
                    (written ? "you undid steps that were saved" : toQt(written.error().message)));
            else if (const auto old = hasOldEdits ? std::exchange(m_old, nullptr) : nullptr)
                old->discard();
        });
}

std::vector<Ref<AbandonedJournal>> offerRecovery(QWidget *parent, const Path &root)
{
    std::vector<Ref<AbandonedJournal>> wanted;
    for (const Ref<AbandonedJournal> &journal : findAbandonedJournals(root)) {
        const proto::Recipe recipe = journal->recipe.value_or(proto::Recipe());
        const Path source = pathFromText(recipe.source().path());
        const QString edits =
            toQt(counted(static_cast<std::uint64_t>(recipe.edit_size()), "unsaved edit"));
        const bool canRestore = journal->isSourceUnchanged();
        const auto answer =
            canRestore
                ? ask(parent, QString("Restore %1 to %2?").arg(edits, pathText(source.filename())),
                      "Onnxsmith ended before " + pathText(source) +
                          " was saved. Cancel asks again at the next start.",
                      {"&Restore", "&Discard"})
                : ask(parent, "Unsaved edits cannot be restored",
                      journal->recipe
                          ? QString(
                                "%1 has changed or is gone since Onnxsmith ended with %2 to it. "
                                "You can keep them as a recipe, and apply that to any export.")
                                .arg(pathText(source), edits)
                          : asSentence(journal->recipe.error().message),
                      {"&Keep as a Recipe", "&Discard"});
        if (answer == 1)
            journal->discard();
        else if (answer == 0 && canRestore)
            wanted.push_back(journal);
        else if (answer == 0)
            tell(parent, "The edits are kept",
                 "Model > Apply a Recipe replays them from\n" + pathText(journal->setAside()));
    }
    return wanted;
}

} // namespace smith
