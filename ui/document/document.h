// One open model: its history, its place on disk and the selection that its views share.
#pragma once

#include "core/analysis/analysis_cache.h"
#include "core/history/history.h"
#include "core/io/reader.h"
#include "core/run/run_value.h"
#include "ui/document/overlay.h"
#include "ui/document/selection.h"
#include "ui/jobs/job.h"

#include <QObject>

namespace smith {

/// What the last run gave.
struct RunResults
{
    Ref<Model> model;
    NamedValues values;
};

class Document : public QObject
{
    Q_OBJECT

public:
    explicit Document(OpenedModel opened, QObject *parent = nullptr);

    const Ref<Model> &model() const { return m_history.current(); }
    const History &history() const { return m_history; }
    const Storage &storage() const { return m_storage; }
    const Selection &selection() const { return m_selection; }
    /// The file's name.
    QString title() const;

    /// The latest that is ready, which may be of an earlier snapshot. Null until there is one.
    const Ref<Assessment> &assessment() const { return m_assessment; }
    bool isAssessed() const { return m_assessment && m_assessment->analysis->model == model(); }
    /// Of the step before the assessed one. Null if there is none.
    const Ref<Analysis> &previousAnalysis() const { return m_previousAnalysis; }
    const std::shared_ptr<AnalysisCache> &analyses() const { return m_analyses; }

    const RunResults &results() const { return m_results; }
    void setResults(RunResults results);
    /// Null for the operators' own colours.
    const Ref<Overlay> &overlay() const { return m_overlay; }
    void setOverlay(Ref<Overlay> overlay);

    Result<> apply(const Edit &edit);
    /// For a slow edit, which a job has applied to the current snapshot.
    void add(const Edit &edit, const Applied &applied);
    /// Undoes or redoes up to that step of the history, and selects what that changed.
    void moveTo(std::size_t position);
    void select(Selection selection);
    /// What the step changed, as far as the model now has it.
    void selectChangesOf(const History::Step &step);

    void markSaved(Ref<Model> model, Storage storage);
    /// Starts over on a new reading of the file, keeping the selected nodes that it still has.
    void reset(History history, Storage storage);

Q_SIGNALS:
    /// The current snapshot is another one, or the saved one is.
    void modelChanged();
    void selectionChanged();
    void assessed();
    void resultsChanged();
    void overlayChanged();
    /// Ids are about to mean something else.
    void aboutToReset();
    /// What just happened, for the status bar.
    void announced(const QString &message);

private:
    void reassess();

    History m_history;
    Storage m_storage;
    Selection m_selection;
    std::shared_ptr<AnalysisCache> m_analyses;
    Ref<Assessment> m_assessment;
    Ref<Analysis> m_previousAnalysis;
    RunResults m_results;
    Ref<Overlay> m_overlay;
    Job m_analysisJob{this};
};

} // namespace smith
