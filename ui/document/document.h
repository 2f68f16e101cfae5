// One open model: its history, its place on disk and the selection that its views share.
#pragma once

#include "core/analysis/analysis_cache.h"
#include "core/analysis/size_view.h"
#include "core/io/reader.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/runtime/profile.h"
#include "core/runtime/run_value.h"
#include "core/transform/history/document_folder.h"
#include "core/transform/history/history.h"
#include "ui/document/edit_queue.h"
#include "ui/document/overlay.h"
#include "ui/document/selection.h"
#include "ui/jobs/job.h"

#include <QObject>

namespace smith {

class DiagramCache;
struct DeploymentTarget;

/// What the last run gave.
struct RunResults
{
    Ref<Model> model;
    NamedValues values;
};

struct ModelChange
{
    enum class Cause : std::uint8_t { Edited, Undone, Redone, Reloaded };

    Cause cause = Cause::Edited;
    /// What the steps that were made, undone or redone change. It is empty after a reload, when
    /// anything may differ.
    ChangeSet changes;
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
    /// Where it keeps what its edits took from files.
    const std::shared_ptr<DocumentFolder> &folder() const { return m_folder; }
    /// Before the first edit.
    void setFolder(std::shared_ptr<DocumentFolder> folder) { m_folder = std::move(folder); }
    /// The file's name.
    QString title() const;

    /// Starts the analysis, as each change of the model does. After opening, that is left to the
    /// page, so that the first picture has the processor to itself.
    void reassess();
    /// The latest that is ready, which may be of an earlier snapshot. Null until there is one.
    const Ref<Assessment> &assessment() const { return m_assessment; }
    bool isAssessed() const { return m_assessment && m_assessment->analysis->model == model(); }
    /// The types to show: those of the assessment, at the document's sizes. Null until there is
    /// one.
    Ref<Analysis> shownAnalysis() const;
    /// The same, or null if the sizes make no difference.
    Ref<Analysis> analysisAtSizes() const
    {
        return m_sizeView ? m_sizeView->shapesOr(nullptr) : nullptr;
    }
    /// The types to show for the step before the assessed one. Null if there is none.
    const Ref<Analysis> &previousAnalysis() const { return m_previousAnalysis; }
    /// It comes with the assessment.
    const Ref<SizeView> &sizeView() const { return m_sizeView; }
    /// It comes a little later, and may be of an earlier snapshot too.
    const Ref<RunCost> &cost() const { return m_cost; }
    /// The numbers for open sizes that the views answer for, and that random inputs have.
    void setSizes(InputSizes sizes);
    /// The views also take the sizes that the last run's inputs had, until `setSizes`.
    void showSizesOfRun(InputSizes sizes);
    const std::shared_ptr<AnalysisCache> &analyses() const { return m_analyses; }

    const std::shared_ptr<DiagramCache> &diagrams() const { return m_diagrams; }
    /// For this thread only. The views share it, since to fill one takes tens of milliseconds in a
    /// large graph. It keeps its snapshot alive.
    Ref<GraphIndex> indexOf(const Ref<Model> &snapshot) const;

    const RunResults &results() const { return m_results; }
    void setResults(RunResults results);
    /// Without what edits have renamed or removed since.
    RunSettings runSettings() const;
    void setRunSettings(RunSettings settings);
    using NodeTimes = absl::flat_hash_map<RecordId, double>;
    /// In seconds, from the last profile. Null until there is one.
    const Ref<NodeTimes> &nodeTimes() const { return m_nodeTimes; }
    void setProfile(const Profile &profile);
    /// Where the model has to run; null for nowhere in particular. Its problems are among the
    /// assessment's, but they stop no edit and no save.
    const Ref<DeploymentTarget> &target() const { return m_target; }
    void setTarget(Ref<DeploymentTarget> target);
    /// Null for the operators' own colours.
    const Ref<Overlay> &overlay() const { return m_overlay; }
    void setOverlay(Ref<Overlay> overlay);
    /// Null unless the overlay compares the current snapshot with another model.
    const Overlay::Comparison *comparison() const;

    /// The one way to edit. A quick edit of a field is made at once, and its error is returned. Any
    /// other edit is a job, and one that comes during a job waits for its turn.
    Result<> submit(Submission submission) { return m_edits.submit(std::move(submission)); }
    Result<> submit(const Edit &edit) { return submit(Submission{edit}); }
    EditQueue &edits() { return m_edits; }
    const EditQueue &edits() const { return m_edits; }

    /// Undoes or redoes up to that step of the history, and selects what that changed.
    void moveTo(std::size_t position);
    void select(Selection selection);

    void markSaved(Ref<Model> model, Storage storage);
    /// Starts over on a new reading of the file, keeping the selected nodes that it still has.
    void reset(History history, Storage storage);

Q_SIGNALS:
    /// The current snapshot is another one.
    void modelChanged(const ModelChange &change);
    /// The snapshot on disk, or its place there, is another one.
    void saved();
    /// Another program has changed one of its files.
    void changedOnDisk();
    void selectionChanged();
    void assessed();
    void costCounted();
    /// A view wants the tab with this title in front.
    void tabRequested(const QString &title);
    void resultsChanged();
    void overlayChanged();
    void targetChanged();
    /// Ids are about to mean something else.
    void aboutToReset();
    /// What just happened, for the status bar.
    void announced(const QString &message);

private:
    friend class EditQueue;

    void countCost();
    void add(const Applied &applied, bool selectsChanges);
    void addRevision(Applied applied, const std::string &summary);
    void selectChangesOf(const History::Step &step);

    std::shared_ptr<DocumentFolder> m_folder = std::make_shared<DocumentFolder>();
    History m_history;
    Storage m_storage;
    Selection m_selection;
    std::shared_ptr<AnalysisCache> m_analyses;
    std::shared_ptr<DiagramCache> m_diagrams;
    mutable std::vector<Ref<GraphIndex>> m_indexes;
    Ref<Assessment> m_assessment;
    Ref<Analysis> m_previousAnalysis;
    Ref<SizeView> m_sizeView;
    Ref<RunCost> m_cost;
    InputSizes m_sizesOfRun;
    Ref<NodeTimes> m_nodeTimes;
    RunResults m_results;
    RunSettings m_runSettings;
    Ref<DeploymentTarget> m_target;
    Ref<Overlay> m_overlay;
    Job m_analysisJob{this};
    Job m_costJob{this};
    EditQueue m_edits{*this};
};

} // namespace smith
