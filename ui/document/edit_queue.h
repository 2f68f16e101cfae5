// Makes a document's edits one after another, in the order in which the user asked for them.
#pragma once

#include "core/transform/framework/dry_run.h"
#include "ui/jobs/job.h"

#include <deque>

namespace smith {

class Document;

struct Submission
{
    enum class Origin : std::uint8_t {
        Field,   // typed in place: its problems show once it is made
        Command, // it is checked first, and what it changed is selected afterwards
    };

    Edit edit;
    Origin origin = Origin::Field;
    /// A dry run that the user has seen and accepted. It counts only while its snapshot is current.
    std::optional<DryRun> accepted;
    /// For a failure that comes after `submit` has returned. By default the user is told.
    std::function<void(const Error &)> onFailure;
    /// If set, the edit takes the place of the one that led to this snapshot, and lapses unless
    /// that is current.
    Ref<Model> revised;
    std::string summaryOfRevision;
    /// What it came from besides the files that it names, such as a recipe or another tab.
    Sources sources;
};

class EditQueue : public QObject
{
    Q_OBJECT

public:
    explicit EditQueue(Document &document);

    /// See `Document::submit`.
    Result<> submit(Submission submission);
    /// Makes one edit, and so one step of the history, of all that `submitParts` submits.
    Result<> submitAsOne(const std::function<Result<>()> &submitParts);
    /// Whether an edit is waiting or under way.
    bool isBusy() const
    {
        return std::ranges::any_of(
            m_waiting, [](const auto &entry) { return std::holds_alternative<Submission>(entry); });
    }
    /// Calls it now, or once the edits that were submitted so far are made or refused.
    void afterEdits(std::function<void()> action);
    Job &job() { return m_job; }

    /// Asks about an edit that would add errors. Without it, such an edit is made. The queue waits
    /// for a call of `decide`, so that nothing overtakes the edit.
    std::function<void(const DryRun &)> askAboutErrors;
    enum class Decision : std::uint8_t { Keep, Drop, TakeAlternative };
    void decide(const DryRun &run, Decision decision);

Q_SIGNALS:
    void refused(const Error &error);

private:
    void advance();
    /// What the action submits goes ahead of all that waits.
    void runAhead(const std::function<void()> &action);
    void start(const Submission &submission);
    void finish(const Result<DryRun> &run);
    void announceVerdict(const DryRun &run);
    void commit(const Submission &submission, Applied applied);
    /// The submission's dry run, if the user has accepted one of the current snapshot.
    const DryRun *acceptedRunOf(const Submission &submission) const;
    /// Null if it has lapsed.
    Ref<Model> modelToEdit(const Submission &submission) const;

    Document &m_document;
    /// The first is the one in progress.
    std::deque<std::variant<Submission, std::function<void()>>> m_waiting;
    std::optional<std::vector<Submission>> m_parts; // during `submitAsOne`
    bool m_awaitsDecision = false;
    Job m_job{this};
};

} // namespace smith
