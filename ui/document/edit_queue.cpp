#include "ui/document/edit_queue.h"

#include "core/base/text.h"
#include "ui/document/document.h"
#include "ui/widgets/plain_text.h"

namespace smith {

EditQueue::EditQueue(Document &document) : QObject(&document), m_document(document) {}

Result<> EditQueue::submitAsOne(const std::function<Result<>()> &submitParts)
{
    m_parts.emplace();
    const Result<> gathered = submitParts();
    const std::vector<Submission> parts =
        std::exchange(m_parts, std::nullopt).value_or(std::vector<Submission>());
    if (!gathered || parts.empty())
        return gathered;
    const std::vector<Edit> edits(std::from_range,
                                  parts | std::views::transform(&Submission::edit));
    return submit({edits.size() == 1 ? edits.front() : Edit::inOrder(edits)});
}

Result<> EditQueue::submit(Submission submission)
{
    if (m_parts) {
        m_parts->push_back(std::move(submission));
        return {};
    }
    if (!isBusy() && submission.origin == Submission::Origin::Field && isQuick(submission.edit)) {
        TRY_ASSIGN(const Applied applied, apply(m_document.model(), submission.edit));
        commit(submission, applied);
        return {};
    }
    m_waiting.emplace_back(std::move(submission));
    if (m_waiting.size() == 1)
        advance();
    return {};
}

void EditQueue::afterEdits(std::function<void()> action)
{
    if (isBusy())
        m_waiting.emplace_back(std::move(action));
    else
        action();
}

void EditQueue::advance()
{
    while (!m_waiting.empty() && !m_job.isRunning() && !m_awaitsDecision) {
        const auto *submission = std::get_if<Submission>(&m_waiting.front());
        if (submission == nullptr) {
            const auto action = std::get<std::function<void()>>(m_waiting.front());
            m_waiting.pop_front();
            runAhead(action);
        } else if (const DryRun *run = acceptedRunOf(*submission);
                   run != nullptr && run->applied.attachments.empty()) {
            commit(*submission, run->applied);
            announceVerdict(*run);
            m_waiting.pop_front();
        } else if (!modelToEdit(*submission)) {
            m_waiting.pop_front();
        } else {
            start(*submission);
        }
    }
}

void EditQueue::start(const Submission &submission)
{
    m_job.start(
        [analyses = m_document.analyses(), folder = m_document.folder(),
         before = modelToEdit(submission), edit = submission.edit, origin = submission.origin,
         accepted = acceptedRunOf(submission) != nullptr ? submission.accepted : std::nullopt](
            const Progress &progress) -> Result<DryRun> {
            DryRun run = accepted.value_or(DryRun{edit, before});
            if (!accepted && origin == Submission::Origin::Command) {
                TRY_ASSIGN(run, dryRun(*analyses, before, edit, progress));
            } else if (!accepted) {
                TRY_ASSIGN(run.applied, apply(before, edit, progress, analyses->analyzer()));
            }
            TRY_ASSIGN(run.applied, folder->copyImports(before, std::move(run.applied), progress,
                                                        analyses->analyzer()));
            return run;
        },
        std::bind_front(&EditQueue::finish, this));
}

void EditQueue::runAhead(const std::function<void()> &action)
{
    const auto later = std::exchange(m_waiting, {});
    action();
    m_waiting.append_range(later);
}

void EditQueue::finish(const Result<DryRun> &run)
{
    const Submission submission = std::get<Submission>(m_waiting.front());
    if (run) {
        m_awaitsDecision = run->before == modelToEdit(submission) && !run->addedErrors.empty() &&
                           askAboutErrors && acceptedRunOf(submission) == nullptr;
        return m_awaitsDecision ? askAboutErrors(*run) : decide(*run, Decision::Keep);
    }
    m_waiting.pop_front();
    if (submission.onFailure)
        runAhead([&] { submission.onFailure(run.error()); });
    else if (run.error().code != ErrorCode::Cancelled)
        Q_EMIT refused(run.error());
    advance();
}

void EditQueue::decide(const DryRun &run, Decision decision)
{
    m_awaitsDecision = false;
    auto &submission = std::get<Submission>(m_waiting.front());
    // After a reload or a jump in the history, the edit stays first, and is made anew.
    const bool isCurrent = run.before == modelToEdit(submission);
    if (decision == Decision::TakeAlternative) {
        submission.edit = run.applied.alternative.value().edit;
    } else if (decision == Decision::Drop) {
        m_waiting.pop_front();
    } else if (isCurrent) {
        commit(submission, run.applied);
        announceVerdict(run);
        m_waiting.pop_front();
    }
    advance();
}

void EditQueue::announceVerdict(const DryRun &run)
{
    std::vector<std::string> parts{summarizeReport(run.applied.report)};
    if (!run.addedWarnings.empty())
        parts.push_back("warning: " + describeProblem(run.addedWarnings.front()));
    if (run.verdict)
        parts.push_back(run.isInDoubt() ? run.verdict->line() : run.verdict->statusText());
    if (parts.size() > 1)
        Q_EMIT m_document.announced(toQt(elided(joined(parts, "; "), 300)));
}

void EditQueue::commit(const Submission &submission, Applied applied)
{
    applied.filesRead.add(submission.sources);
    if (submission.revised)
        m_document.addRevision(std::move(applied), submission.summaryOfRevision);
    else
        m_document.add(applied, submission.origin == Submission::Origin::Command);
}

const DryRun *EditQueue::acceptedRunOf(const Submission &submission) const
{
    const std::optional<DryRun> &run = submission.accepted;
    return run && run->before == m_document.model() ? &*run : nullptr;
}

Ref<Model> EditQueue::modelToEdit(const Submission &submission) const
{
    if (!submission.revised)
        return m_document.model();
    return submission.revised == m_document.model() ? m_document.history().beforeLastEdit()
                                                    : nullptr;
}

} // namespace smith
