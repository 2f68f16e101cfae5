#include "ui/window/recovery.h"

#include "core/base/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

JournalKeeper::JournalKeeper(Document &document, const Path &root, QObject *parent)
    : QObject(parent), m_document(document), m_journal(root)
{
    connect(&document, &Document::modelChanged, this, &JournalKeeper::update);
}

void JournalKeeper::update()
{
    const auto steps =
        m_document.history().stepsSinceSave().value_or(std::span<const History::Step>()) |
        std::ranges::to<std::vector>();
    m_job.start([this, steps, storage = m_document.storage()](
                    const Progress &progress) { return m_journal.write(steps, storage, progress); },
                [this, hasSteps = !steps.empty()](const Result<> &written) {
                    if (!written)
                        Q_EMIT m_document.announced("Your edits would not survive a crash: " +
                                                    toQt(written.error().message));
                    else if (const auto old = hasSteps ? std::exchange(m_old, nullptr) : nullptr)
                        old->discard();
                });
}

std::vector<Ref<AbandonedJournal>> offerRecovery(QWidget *parent, const Path &root)
{
    std::vector<Ref<AbandonedJournal>> wanted;
    for (const Ref<AbandonedJournal> &journal : findAbandonedJournals(root)) {
        const proto::Recipe recipe = journal->recipe.value_or(proto::Recipe());
        const Path source = recipe.source().path();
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
