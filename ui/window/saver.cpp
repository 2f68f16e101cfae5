#include "ui/window/saver.h"

#include "core/base/text.h"
#include "core/io/text/text_format.h"
#include "ui/editing/edit_questions.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/reloader.h"

#include <QApplication>

namespace smith {
namespace {

// A part of a model, or a converted one, is not meant to replace the original.
QString freeStemOf(const Path &folder, const Path &name, const std::string &variant)
{
    const std::string stem = pathToText(name.stem());
    if (variant.empty())
        return toQt(stem);
    std::string free = formatted("{}-{}", stem, variant);
    for (int number = 2; stampOf(folder / (pathFromText(free) += name.extension())); ++number)
        free = formatted("{}-{}-{}", stem, variant, number);
    return toQt(free);
}

} // namespace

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
    m_weights = WeightPlace::Unchanged;
    const Path path = m_document.storage().path;
    if (path.empty() || isInSharedCache(path) || !m_document.history().unsavedVariant().empty())
        askWhere();
    else
        saveTo(path, NewerFile::Refuse);
}

void Saver::saveAs(WeightPlace weights)
{
    m_then = {};
    m_weights = weights;
    askWhere();
}

void Saver::askWhere()
{
    const Path &current = m_document.storage().path;
    const bool isCached = !current.empty() && isInSharedCache(current);
    const Path name = toPath(m_document.title());
    QStringList filters{
        "ONNX models (*.onnx)", "Protobuf text (*.textproto *.txtpb *.prototxt *.pbtxt)",
        "JSON (*.json *.onnxjson)", "ONNX text (*.onnxtxt *.onnxtext)", "All files (*)"};
    if (const auto format = textFormatOf(name))
        filters.move(static_cast<int>(*format) + 1, 0);
    const Path folder =
        current.empty() || isCached ? toPath(QDir::homePath()) : current.parent_path();
    askForNewFile(m_page, isCached ? "Save a copy outside the shared cache" : "Save As", folder,
                  freeStemOf(folder, name, m_document.history().unsavedVariant()), filters,
                  [this](const Path &path, const QString &) { saveTo(path, NewerFile::Refuse); });
}

void Saver::saveTo(const Path &path, NewerFile newerFile)
{
    if (m_job.isRunning())
        return;
    using Checked = std::pair<Assessment, Problems>;
    m_isSaving = true;
    Q_EMIT started("Checking " + m_document.title());
    m_job.start(
        [analyses = m_document.analyses(), model = m_document.model(),
         onDisk = m_document.history().saved()](const Progress &progress) -> Result<Checked> {
            TRY_ASSIGN(const Assessment now, analyses->assessmentOf(model, progress));
            TRY_ASSIGN(const Assessment before,
                       model == onDisk ? now : analyses->assessmentOf(onDisk, progress));
            return Checked(now, addedErrors(before, now));
        },
        [this, path, newerFile](Result<Checked> checked) {
            m_isSaving = false;
            if (!checked)
                return explainFailure(checked.error(), path);
            // Whoever overwrites a newer file was asked about the errors before.
            confirmErrors(newerFile == NewerFile::Overwrite ? Problems() : checked->second,
                          [=, this] { write(checked->first, path, {newerFile, m_weights}); });
        });
}

void Saver::confirmErrors(const Problems &added, const Continuation &save)
{
    if (added.empty())
        return save();
    const bool isUnchecked = std::ranges::contains(added, ProblemKind::Worker, &Problem::rule);
    const auto show = [this, node = added.front().subject.node] {
        m_document.select(node != 0 ? Selection::ofNodes({node}) : Selection());
    };
    ask(m_page,
        isUnchecked ? "Your edits could not be checked"
                    : toQt("Your edits add " + counted(added.size(), "error")),
        listedProblems(added), {{"S&how", show}, {"&Save Anyway", save}});
}

void Saver::write(const Assessment &assessment, const Path &path, const SaveOptions &options)
{
    m_isSaving = true;
    Q_EMIT started("Saving " + pathText(path.filename()));
    m_job.start(
        [model = assessment.corrected, storage = m_document.storage(), path,
         options](const Progress &progress) {
            return saveModel(model, storage, path, options, progress);
        },
        [this, assessment, path, options](Result<SavedModel> result) {
            m_isSaving = false;
            if (result) {
                finish(assessment, *std::move(result));
            } else if (result.error().code != ErrorCode::Lossy) {
                explainFailure(result.error(), path);
            } else {
                const auto saveAnyway = [=, this] {
                    write(assessment, path,
                          {options.newerFile, options.weights, options.form, true});
                };
                ask(m_page, "This format cannot hold all of the model",
                    asSentence(elided(result.error().message, 900)),
                    {{"Save &As…", [this] { askWhere(); }}, {"&Save Anyway", saveAnyway}});
            }
        });
}

void Saver::finish(const Assessment &assessment, SavedModel result)
{
    m_document.markSaved(assessment.analysis->model, std::move(result.storage));
    if (result.notes.empty())
        m_banner.hide();
    else
        m_banner.showNotice(asSentence(elided(joined(result.notes, "; "), 400)));
    const std::size_t corrected = assessment.corrections.size();
    Q_EMIT m_document.announced(
        "Saved " + m_document.title() +
        (corrected == 0 ? ""
                        : ", with " + toQt(counted(corrected, "declared type")) + " corrected"));
    Q_EMIT saved(m_document.storage().path);
    if (const Continuation then = std::exchange(m_then, {});
        then && QApplication::activeModalWidget() == nullptr)
        then();
}

void Saver::explainFailure(const Error &error, const Path &path)
{
    const QString cause = asSentence(error.message);
    const Answer replay{"&Reload and Replay Edits", [this] { m_reloader.reloadAndReplay(); }};
    const Answer elsewhere{"Save &As…", [this] { askWhere(); }};
    if (error.code == ErrorCode::Cancelled) {
        Q_EMIT m_document.announced("Saving was cancelled; nothing was written");
    } else if (error.code == ErrorCode::SourceChanged) {
        ask(m_page, "The model was not saved",
            cause + " Saving now would mix the old model with the new one. Your edits can be "
                    "made again on what is on disk.",
            {replay});
    } else if (error.code == ErrorCode::TargetChanged) {
        ask(m_page, "There is a newer file on disk", cause,
            {replay,
             {"&Overwrite", [this, path] { saveTo(path, NewerFile::Overwrite); }},
             elsewhere});
    } else {
        ask(m_page, "The model was not saved",
            cause + " Nothing on disk has changed, and your edits are still here.", {elsewhere});
    }
}

} // namespace smith
