// A document's dealings with the disk: saving, noticing that its files changed, and reloading,
// with the questions that each may raise.
#pragma once

#include "core/io/save.h"
#include "ui/document/document.h"
#include "ui/document/job.h"

#include <QTimer>

namespace smith {

class Banner;

class DocumentFiles : public QObject
{
    Q_OBJECT

public:
    using Continuation = std::function<void()>;

    /// `hasDrafts` tells whether text is typed but not applied, which a reload would lose.
    DocumentFiles(Document &document, Banner &banner, std::function<bool()> hasDrafts,
                  QWidget *parent);

    /// The one job for saving and reloading. While it runs, both are refused, so a save is never
    /// superseded.
    Job &job() { return m_job; }

    /// `then` is called if the model was saved.
    void save(const Continuation &then = {});
    void saveAs(const Continuation &then = {});
    /// Asks first if there are edits.
    void reload();

Q_SIGNALS:
    void started(const QString &activity);
    void saved(const Path &path);

private:
    enum class Edits : std::uint8_t { Replay, Drop };
    struct Reloaded;

    void saveTo(const Path &path, NewerFile newerFile, const Continuation &then);
    void explainFailedSave(const Error &error, const Path &path, const Continuation &then);
    void reloadWith(Edits edits);
    void finishReload(Reloaded reloaded);
    void poll();
    void noticeChange(const Path &file);
    void noticeUnreadableData();

    Document &m_document;
    Banner &m_banner;
    std::function<bool()> m_hasDrafts;
    QWidget *m_parent;
    QTimer m_pollTimer;
    using Sighting = std::pair<Path, std::optional<FileStamp>>;
    std::optional<Sighting> m_lastSighting;
    std::optional<Sighting> m_noticed;
    Job m_pollJob;
    Job m_job{this};
};

} // namespace smith
