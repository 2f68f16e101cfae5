#include "ui/window/document_files.h"

#include "core/base/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QFileDialog>

namespace smith {

struct DocumentFiles::Reloaded
{
    History history;
    Storage storage;
    QStringList failures; // of edits that no longer apply
};

DocumentFiles::DocumentFiles(Document &document, Banner &banner, std::function<bool()> hasDrafts,
                             QWidget *parent)
    : QObject(parent),
      m_document(document),
      m_banner(banner),
      m_hasDrafts(std::move(hasDrafts)),
      m_parent(parent)
{
    // Polled, since file watchers miss renames over the path and anything on a network drive.
    m_pollTimer.start(500);
    connect(&m_pollTimer, &QTimer::timeout, this, &DocumentFiles::poll);
    noticeUnreadableData();
}

void DocumentFiles::save(const Continuation &then)
{
    const Path path = m_document.storage().path;
    if (path.empty() || isInSharedCache(path))
        saveAs(then);
    else
        saveTo(path, NewerFile::Refuse, then);
}

void DocumentFiles::saveAs(const Continuation &then)
{
    const Path &current = m_document.storage().path;
    const bool isCached = isInSharedCache(current);
    QFileDialog dialog(m_parent, isCached ? "Save a copy outside the shared cache" : "Save As",
                       current.empty() || isCached ? QDir::homePath()
                                                   : pathText(current.parent_path()),
                       "ONNX models (*.onnx);;All files (*)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("onnx");
    dialog.selectFile(m_document.title());
    if (dialog.exec() == QDialog::Accepted)
        saveTo(toPath(dialog.selectedFiles().front()), NewerFile::Refuse, then);
}

void DocumentFiles::saveTo(const Path &path, NewerFile newerFile, const Continuation &then)
{
    if (m_job.isRunning())
        return;
    const Ref<Model> model = m_document.model();
    Q_EMIT started("Saving " + pathText(path.filename()));
    m_job.start(
        [model, storage = m_document.storage(), path, newerFile](const Progress &progress) {
            return saveModel(model, storage, path, newerFile, progress);
        },
        [this, model, path, then](Result<SavedModel> result) {
            if (!result) {
                explainFailedSave(result.error(), path, then);
                return;
            }
            m_banner.hide();
            m_document.markSaved(model, std::move(result->storage));
            const std::string notes =
                result->notes.empty() ? "" : "; " + elided(joined(result->notes, "; "), 300);
            Q_EMIT m_document.announced("Saved " + m_document.title() + toQt(notes));
            Q_EMIT saved(path);
            if (then)
                then();
        });
}

void DocumentFiles::explainFailedSave(const Error &error, const Path &path,
                                      const Continuation &then)
{
    const QString cause = asSentence(error.message);
    const QString replay = "&Reload and Replay Edits";
    if (error.code == ErrorCode::Cancelled) {
        Q_EMIT m_document.announced("Saving was cancelled; nothing was written");
    } else if (error.code == ErrorCode::SourceChanged) {
        if (ask(m_parent, "The model was not saved",
                cause + " Saving now would mix the old model with the new one. Your edits can be "
                        "made again on what is on disk.",
                {replay}))
            reloadWith(Edits::Replay);
    } else if (error.code == ErrorCode::TargetChanged) {
        const auto answer = ask(m_parent, "There is a newer file on disk", cause,
                                {replay, "&Overwrite", "Save &As…"});
        if (answer == 0)
            reloadWith(Edits::Replay);
        else if (answer == 1)
            saveTo(path, NewerFile::Overwrite, then);
        else if (answer == 2)
            saveAs(then);
    } else if (ask(m_parent, "The model was not saved",
                   cause + " Nothing on disk has changed, and your edits are still here.",
                   {"Save &As…"})) {
        saveAs(then);
    }
}

void DocumentFiles::reload()
{
    if (!m_document.history().isModified() && !m_hasDrafts()) {
        reloadWith(Edits::Drop);
    } else if (const auto answer = ask(m_parent, "Reload " + m_document.title() + "?",
                                       "It has edits that are not saved.",
                                       {"&Reload and Replay Edits", "&Discard Edits"})) {
        reloadWith(answer == 0 ? Edits::Replay : Edits::Drop);
    }
}

void DocumentFiles::reloadWith(Edits edits)
{
    const Storage &storage = m_document.storage();
    if (m_job.isRunning() || storage.path.empty())
        return;
    // Our own file has the saved edits; another program's has none of them.
    const History &history = m_document.history();
    const bool isOurFile = stampOf(storage.path) == storage.stamp;
    const auto replayable = isOurFile ? history.editsSinceSave() : history.editsSinceOpening();
    if (edits == Edits::Replay && !replayable &&
        !ask(m_parent, "These edits cannot be replayed",
             "You undid steps that the file on disk already has. Reloading shows the file as it "
             "was saved.",
             {"&Reload"}))
        return;

    Q_EMIT started("Reloading " + m_document.title());
    const Ref<Model> before = m_document.model();
    m_job.start(
        [path = storage.path,
         list = edits == Edits::Replay
                    ? replayable.value_or(std::vector<Edit>())
                    : std::vector<Edit>()](const Progress &progress) -> Result<Reloaded> {
            TRY_ASSIGN(OpenedModel opened, openModel(path, progress));
            Reloaded reloaded{History(opened.model), std::move(opened.storage), {}};
            for (const Edit &edit : list) {
                TRY(progress.advance(0, 0));
                if (const auto applied = reloaded.history.apply(edit); !applied)
                    reloaded.failures.append(asSentence(elided(applied.error().message, 300)));
            }
            return reloaded;
        },
        [this, before, edits](Result<Reloaded> result) {
            if (result && m_document.model() == before) {
                finishReload(*std::move(result));
            } else if (result) {
                reloadWith(Edits::Replay); // an edit came in meanwhile
            } else if (result.error().code != ErrorCode::Cancelled) {
                m_banner.showNotice(asSentence(result.error().message),
                                    {{"Try Again", [this, edits] { reloadWith(edits); }}});
            }
        });
}

void DocumentFiles::finishReload(Reloaded reloaded)
{
    const auto failed = static_cast<std::uint64_t>(reloaded.failures.size());
    if (failed > 0 &&
        !ask(m_parent, toQt(counted(failed, "edit")) + " cannot be made on the new file",
             reloaded.failures.mid(0, 8).join("\n"), {"&Reload Without"}))
        return;
    const std::size_t replayed = reloaded.history.position();
    m_banner.hide();
    m_document.reset(std::move(reloaded.history), std::move(reloaded.storage));
    Q_EMIT m_document.announced(
        "Reloaded " + m_document.title() +
        (replayed == 0 ? "" : " and replayed " + toQt(counted(replayed, "edit"))));
    noticeUnreadableData();
}

void DocumentFiles::poll()
{
    if (m_job.isRunning() || m_pollJob.isRunning())
        return;
    m_pollJob.start(
        [storage = m_document.storage()](const Progress &) {
            return findChangedFile(storage).transform(
                [](const Path &file) { return Sighting(file, stampOf(file)); });
        },
        [this, stamp = m_document.storage().stamp](const std::optional<Sighting> &sighting) {
            if (m_job.isRunning() || stamp != m_document.storage().stamp ||
                QApplication::activeModalWidget())
                return;
            // Only once it holds still: an exporter may be in the middle of writing.
            const bool isSettled = sighting == std::exchange(m_lastSighting, sighting);
            if (isSettled && sighting != std::exchange(m_noticed, sighting) && sighting)
                noticeChange(sighting->first);
        });
}

void DocumentFiles::noticeChange(const Path &file)
{
    const QString name = pathText(file.filename());
    if (!stampOf(file)) {
        m_banner.showNotice(name + " was moved or deleted.");
    } else if (m_document.history().steps().size() == 1 && !m_hasDrafts()) {
        reloadWith(Edits::Drop);
    } else {
        m_banner.showNotice("Another program changed " + name + ".",
                            {{"Reload and Replay Edits", [this] { reloadWith(Edits::Replay); }},
                             {"Reload Without Edits", [this] { reloadWith(Edits::Drop); }}});
    }
}

void DocumentFiles::noticeUnreadableData()
{
    for (const auto &[location, file] : m_document.storage().dataFiles) {
        if (const auto fault = file->fault()) {
            m_banner.showNotice(asSentence(*fault) +
                                " The graph can be read and edited without it.");
            return;
        }
    }
}

} // namespace smith
