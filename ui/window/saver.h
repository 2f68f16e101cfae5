// Saves a document in the background, with the questions that saving may raise. It first waits for
// the analysis, which corrects the declared shapes.
#pragma once

#include "core/io/save.h"
#include "ui/document/document.h"
#include "ui/jobs/job.h"

namespace smith {

class Banner;
class Reloader;

class Saver : public QObject
{
    Q_OBJECT

public:
    using Continuation = std::function<void()>;

    Saver(Document &document, Job &job, Reloader &reloader, Banner &banner, QWidget *page);

    /// `then` is called if the model was saved and no dialog is open by that time, so it may close
    /// the document.
    void save(Continuation then = {});
    void saveAs(WeightPlace weights);
    bool isSaving() const { return m_isSaving; }
    /// Replaces the continuation of the save that is running.
    void afterSave(Continuation then) { m_then = std::move(then); }

Q_SIGNALS:
    void started(const QString &activity);
    void saved(const Path &path);

private:
    void askWhere();
    void saveTo(const Path &path, NewerFile newerFile);
    void confirmErrors(const Problems &added, const Continuation &save);
    void write(const Assessment &assessment, const Path &path, const SaveOptions &options);
    void finish(const Assessment &assessment, SavedModel result);
    void explainFailure(const Error &error, const Path &path);

    Document &m_document;
    Job &m_job;
    Reloader &m_reloader;
    Banner &m_banner;
    QWidget *m_page;
    bool m_isSaving = false;
    WeightPlace m_weights = WeightPlace::Unchanged; // for the save that is under way

    Continuation m_then;
};

} // namespace smith
