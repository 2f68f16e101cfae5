#include "ui/window/saver.h"

#include "core/base/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/reloader.h"

#include <QApplication>
#include <QFileDialog>

namespace smith {

Saver::Saver(Document &document, Job &job, Reloader &reloader, Banner &banner, QWidget *page)
    : QObject(page),
      m_document(document),
      m_job(job),
      m_reloader(reloader),
      m_banner(banner),
      m_page(page)
{}

void Saver::save(Continuation then)
{
    m_then = std::move(then);
    const Path path = m_document.storage().path;
    if (path.empty() || isInSharedCache(path))
        askWhere();
    else
        saveTo(path, NewerFile::Refuse);
}

void Saver::saveAs()
{
    m_then = {};
    askWhere();
}

void Saver::askWhere()
{
    const Path &current = m_document.storage().path;
    const bool isCached = !current.empty() && isInSharedCache(current);
    QFileDialog dialog(m_page, isCached ? "Save a copy outside the shared cache" : "Save As",
                       current.empty() || isCached ? QDir::homePath()
                                                   : pathText(current.parent_path()),
                       "ONNX models (*.onnx);;All files (*)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("onnx");
    dialog.selectFile(m_document.title());
    if (dialog.exec() == QDialog::Accepted)
        saveTo(toPath(dialog.selectedFiles().front()), NewerFile::Refuse);
}

void Saver::saveTo(const Path &path, NewerFile newerFile)
{
    if (m_job.isRunning())
        return;
    const Ref<Model> model = m_document.model();
    m_isSaving = true;
    Q_EMIT started("Saving " + pathText(path.filename()));
    m_job.start(
        [model, storage = m_document.storage(), path, newerFile](const Progress &progress) {
            return saveModel(model, storage, path, newerFile, progress);
        },
        [this, model, path](Result<SavedModel> result) {
            m_isSaving = false;
            if (result)
                finish(model, *std::move(result));
            else
                explainFailure(result.error(), path);
        });
}

void Saver::finish(const Ref<Model> &model, SavedModel result)
{
    m_document.markSaved(model, std::move(result.storage));
    if (result.notes.empty())
        m_banner.hide();
    else
        m_banner.showNotice(asSentence(elided(joined(result.notes, "; "), 400)));
    Q_EMIT m_document.announced("Saved " + m_document.title());
    Q_EMIT saved(m_document.storage().path);
    if (const Continuation then = std::exchange(m_then, {});
        then && QApplication::activeModalWidget() == nullptr)
        then();
}

void Saver::explainFailure(const Error &error, const Path &path)
{
    const QString cause = asSentence(error.message);
    const QString replay = "&Reload and Replay Edits";
    if (error.code == ErrorCode::Cancelled) {
        Q_EMIT m_document.announced("Saving was cancelled; nothing was written");
    } else if (error.code == ErrorCode::SourceChanged) {
        if (ask(m_page, "The model was not saved",
                cause + " Saving now would mix the old model with the new one. Your edits can be "
                        "made again on what is on disk.",
                {replay}))
            m_reloader.reloadAndReplay();
    } else if (error.code == ErrorCode::TargetChanged) {
        const auto answer = ask(m_page, "There is a newer file on disk", cause,
                                {replay, "&Overwrite", "Save &As…"});
        if (answer == 0)
            m_reloader.reloadAndReplay();
        else if (answer == 1)
            saveTo(path, NewerFile::Overwrite);
        else if (answer == 2)
            askWhere();
    } else if (ask(m_page, "The model was not saved",
                   cause + " Nothing on disk has changed, and your edits are still here.",
                   {"Save &As…"})) {
        askWhere();
    }
}

} // namespace smith
