// Notices that a document's files changed, and reads them again with or without its edits.
#pragma once

#include "ui/document/document.h"
#include "ui/jobs/job.h"

#include <QTimer>

namespace smith {

class Banner;

class Reloader : public QObject
{
    Q_OBJECT

public:
    /// Text that is typed but not applied, which a reload would lose.
    struct Drafts
    {
        std::function<bool()> exist;
        std::function<void(const std::function<void()> &then)> settle;
    };

    Reloader(Document &document, Job &job, Banner &banner, Drafts drafts, QWidget *page);

    /// Asks first if there are edits.
    void reload();
    void reloadAndReplay();
    /// Reads the file anew, and makes the edits of these steps on it.
    void askWhatToReplay();
    void reloadWith(std::span<const History::Step> steps);

Q_SIGNALS:
    void comparisonRequested(const smith::Ref<smith::Model> &before);
    void started(const QString &activity);

private:
    struct Reloaded;
    using Sighting = std::pair<Path, std::optional<FileStamp>>;

    void finish(const Reloaded &reloaded);
    void tellWhatChanged(const Ref<Model> &before, const Ref<Model> &after);
    void poll();
    void noticeChange(const Path &file);
    void offerReload(const QString &notice);
    void noticeUnreadableData();

    Document &m_document;
    Job &m_job;
    Banner &m_banner;
    Drafts m_drafts;
    QWidget *m_page;
    QTimer m_pollTimer;
    std::optional<Sighting> m_lastSighting;
    std::optional<Sighting> m_noticed;
    Job m_pollJob;
    Job m_diffJob{this};
};

} // namespace smith
