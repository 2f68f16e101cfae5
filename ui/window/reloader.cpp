#include "ui/window/reloader.h"

#include "core/analysis/diff/diff.h"
#include "core/base/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>

namespace smith {

namespace {

// What was verified on the old file says nothing of the new one. Other errors may be on the way to
// a model that works, as they were when the user made the edits.
Result<Applied> replay(AnalysisCache &analyses, const Ref<Model> &model, Edit edit,
                       const Progress &progress)
{
    setVerify(edit, Verify::ByRunning);
    if (isQuick(edit))
        return apply(model, edit, progress);
    TRY_ASSIGN(DryRun run, dryRun(analyses, model, edit, progress));
    if (const auto broken =
            std::ranges::find(run.addedErrors, ProblemKind::Results, &Problem::rule);
        broken != run.addedErrors.end())
        return fail(ErrorCode::Refused, "{}", describeProblem(*broken));
    return std::move(run.applied);
}

} // namespace

struct Reloader::Reloaded
{
    History history;
    Storage storage;
    QStringList failures; // of edits that no longer apply
};

Reloader::Reloader(Document &document, Job &job, Banner &banner, Drafts drafts, QWidget *page)
    : QObject(page),
      m_document(document),
      m_job(job),
      m_banner(banner),
      m_drafts(std::move(drafts)),
      m_page(page)
{
    // Polled, since file watchers miss renames over the path and anything on a network drive.
    m_pollTimer.start(500);
    connect(&m_pollTimer, &QTimer::timeout, this, &Reloader::poll);
    noticeUnreadableData();
}

void Reloader::reload()
{
    if (!m_document.history().isModified() && !m_drafts.exist())
        return reloadWith({});
    ask(m_page, "Reload " + m_document.title() + "?", "It has edits that are not saved.",
        {{"&Reload and Replay Edits", [this] { reloadAndReplay(); }},
         {"&Discard Edits", [this] { reloadWith({}); }}});
}

void Reloader::reloadAndReplay()
{
    // Edits that are under way are to be replayed too.
    m_drafts.settle([this] { m_document.edits().afterEdits([this] { askWhatToReplay(); }); });
}

void Reloader::askWhatToReplay()
{
    const auto unsaved = m_document.history().stepsSinceSave();
    const auto all = m_document.history().stepsSinceOpening();
    const auto replayAll = [this, all] { reloadWith(all); };
    if (!unsaved)
        return ask(
            m_page, "Undone steps cannot be replayed",
            "You undid steps after saving them. If the file on disk has them, they come back.",
            {{"&Reload", replayAll}});
    const bool isOurFile = stampOf(m_document.storage().path) == m_document.storage().stamp;
    if (isOurFile || unsaved->size() >= all.size())
        return reloadWith(*unsaved);
    // A new export has none of the saved edits; a file that was amended may have overridden them.
    ask(m_page, "Replay the edits that you had saved too?",
        "If the file is a new export, it lacks them. If it is yours with changes, "
        "replaying them may undo those changes.",
        {{"&Unsaved Edits Only", [this, steps = *unsaved] { reloadWith(steps); }},
         {"&All Edits", replayAll}});
}

void Reloader::reloadWith(std::span<const History::Step> steps)
{
    if (m_job.isRunning() || m_document.storage().path.empty())
        return;
    Q_EMIT started("Reloading " + m_document.title());
    m_job.start(
        [path = m_document.storage().path, sources = m_document.storage().otherSources,
         steps =
             steps | std::ranges::to<std::vector>()](const Progress &progress) -> Result<Reloaded> {
            TRY_ASSIGN(OpenedModel opened, openModel(path, progress));
            Reloaded reloaded{History(opened.model), std::move(opened.storage), {}};
            if (!steps.empty())
                reloaded.storage.otherSources = sources;
            AnalysisCache analyses(opened.model);
            for (const History::Step &step : steps) {
                const auto applied =
                    replay(analyses, reloaded.history.current(), step.edit, progress);
                TRY(progress.advance(0, 0));
                if (applied)
                    reloaded.history.add(*applied);
                else
                    reloaded.failures.append(asSentence(elided(applied.error().message, 300)));
            }
            return reloaded;
        },
        [this, before = m_document.model(), hadDrafts = m_drafts.exist()](Result<Reloaded> result) {
            if (!result) {
                if (result.error().code != ErrorCode::Cancelled)
                    offerReload(asSentence(result.error().message));
            } else if (m_document.model() != before || m_drafts.exist() != hadDrafts ||
                       QApplication::activeModalWidget()) {
                offerReload("The reload was put off, since you were editing.");
            } else if (result->failures.isEmpty()) {
                finish(*result);
            } else {
                ask(m_page,
                    toQt(counted(static_cast<std::uint64_t>(result->failures.size()), "edit")) +
                        " cannot be made on the new file",
                    result->failures.mid(0, 8).join("\n"),
                    {{"&Reload Without", [this, result] { finish(*result); }}});
            }
        });
}

void Reloader::finish(const Reloaded &reloaded)
{
    const std::size_t replayed = reloaded.history.position();
    m_banner.hide();
    tellWhatChanged(m_document.history().saved(), reloaded.history.steps().front().model);
    m_document.reset(reloaded.history, reloaded.storage);
    Q_EMIT m_document.announced(
        "Reloaded " + m_document.title() +
        (replayed == 0 ? "" : " and replayed " + toQt(counted(replayed, "edit"))));
    noticeUnreadableData();
}

void Reloader::tellWhatChanged(const Ref<Model> &before, const Ref<Model> &after)
{
    m_diffJob.start(
        [before, after](const Progress &progress) { return diffModels(before, after, progress); },
        [this, before](const Result<ModelDiff> &diff) {
            if (!diff || diff->differences.empty() || m_banner.isVisible())
                return;
            const std::vector<Difference> listed = withWeightsAsOne(*diff);
            const std::string first = listed.front().subject + ": " + listed.front().detail;
            m_banner.showNotice(
                toQt(formatted("In the new file: {}. {}{}", summarizeDiff(*diff),
                               elided(first, 100), listed.size() > 1 ? ", and more." : ".")),
                {{"Show the Differences", [this, before] { Q_EMIT comparisonRequested(before); }}});
        });
}

void Reloader::poll()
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

void Reloader::noticeChange(const Path &file)
{
    const QString name = pathText(file.filename());
    Q_EMIT m_document.changedOnDisk();
    if (!stampOf(file))
        m_banner.showNotice(name + " was moved or deleted. Saving writes the model again.");
    else if (m_document.history().steps().size() == 1 && !m_document.history().isModified() &&
             !m_drafts.exist())
        reloadWith({});
    else
        offerReload("Another program changed " + name + ".");
}

void Reloader::offerReload(const QString &notice)
{
    if (m_document.history().position() == 0 && !m_drafts.exist()) {
        m_banner.showNotice(notice, {{"Reload", [this] { reload(); }}});
        return;
    }
    m_banner.showNotice(notice, {{"Reload and Replay Edits", [this] { reloadAndReplay(); }},
                                 {"Reload…", [this] { reload(); }}});
}

void Reloader::noticeUnreadableData()
{
    for (const auto &[named, file] : m_document.storage().dataFiles) {
        if (const auto fault = file->fault()) {
            m_banner.showNotice(asSentence(*fault) +
                                " The graph can be read and edited without it.");
            return;
        }
    }
}

} // namespace smith
