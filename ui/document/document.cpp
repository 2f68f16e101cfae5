#include "ui/document/document.h"

#include "core/picture/diagram/diagram_cache.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/targets/target_check.h"
#include "ui/widgets/plain_text.h"

namespace smith {

Document::Document(OpenedModel opened, QObject *parent)
    : QObject(parent),
      m_history(std::move(opened.model)),
      m_storage(std::move(opened.storage)),
      m_analyses(std::make_shared<AnalysisCache>(model())),
      m_diagrams(std::make_shared<DiagramCache>())
{
    connect(this, &Document::modelChanged, this, &Document::reassess);
}

void Document::reassess()
{
    using Outcome = std::pair<Assessment, Ref<Analysis>>;
    const std::size_t position = m_history.position();
    m_analysisJob.start(
        [analyses = m_analyses, target = m_target, now = model(),
         previous = position > 0 ? m_history.steps()[position - 1].model
                                 : nullptr](const Progress &progress) -> Result<Outcome> {
            TRY_ASSIGN(Assessment assessment, analyses->assessmentOf(now, progress));
            if (target)
                addTargetProblems(assessment, *target);
            TRY_ASSIGN(Ref<Analysis> before, previous && assessment.analysis->isComplete
                                                 ? analyses->analysisOf(previous, progress)
                                                 : Ref<Analysis>());
            return Outcome(std::move(assessment), std::move(before));
        },
        [this](Result<Outcome> outcome) {
            if (!outcome)
                return;
            m_assessment = std::make_shared<const Assessment>(std::move(outcome->first));
            m_previousAnalysis = outcome->second;
            Q_EMIT assessed();
        });
}

Ref<GraphIndex> Document::indexOf(const Ref<Model> &snapshot) const
{
    struct Indexed
    {
        Ref<Model> model;
        GraphIndex index{*model};
    };
    const auto modelOf = [](const Ref<GraphIndex> &index) { return &index->model(); };
    if (const auto found = std::ranges::find(m_indexes, snapshot.get(), modelOf);
        found != m_indexes.end())
        return *found;
    const std::array wanted{model().get(), m_history.saved().get(),
                            isAssessed() ? m_assessment->corrected.get() : nullptr};
    std::erase_if(m_indexes, [&](const Ref<GraphIndex> &index) {
        return !std::ranges::contains(wanted, modelOf(index));
    });
    const auto made = std::make_shared<const Indexed>(snapshot);
    return m_indexes.emplace_back(made, &made->index);
}

QString Document::title() const
{
    return pathText((m_storage.path.empty() ? model()->source->path() : m_storage.path).filename());
}

void Document::add(const Applied &applied, bool selectsChanges)
{
    const bool isChanged = applied.model != model();
    if (isChanged) {
        m_history.add(applied);
        m_storage.otherSources.add(applied.filesRead);
        Q_EMIT modelChanged({ModelChange::Cause::Edited, applied.changes});
    }
    if (isChanged && selectsChanges)
        selectChangesOf(m_history.steps()[m_history.position()]);
    const Report &report = applied.report;
    const bool hasHeadline =
        report.size() == 1 || (!report.empty() && !std::holds_alternative<ReportLine::Assignment>(
                                                      report.front().content));
    if (isChanged || selectsChanges)
        Q_EMIT announced(
            toQt(hasHeadline ? describeLine(report.front()) : summarizeReport(report)));
}

void Document::addRevision(Applied applied, const std::string &summary)
{
    applied.report = {action(summary)};
    m_history.addRevision(applied);
    m_storage.otherSources.add(applied.filesRead);
    Q_EMIT modelChanged({ModelChange::Cause::Edited, m_history.steps().back().changes});
    Q_EMIT announced(toQt(summary));
}

void Document::moveTo(std::size_t position)
{
    const std::size_t from = m_history.position();
    if (position == from || position >= m_history.steps().size())
        return;
    m_history.moveTo(position);
    const bool isUndo = position < from;
    const History::Step &step = m_history.steps()[isUndo ? position + 1 : position];
    ModelChange change{isUndo ? ModelChange::Cause::Undone : ModelChange::Cause::Redone};
    for (std::size_t passed = std::min(from, position); passed < std::max(from, position); ++passed)
        change.changes.append(m_history.steps()[passed + 1].changes);
    Q_EMIT modelChanged(change);
    selectChangesOf(step);
    Q_EMIT announced((isUndo ? "Undid " : "Redid ") + toQt(step.summary));
}

// The user is taken to what changed, since it may be out of sight.
void Document::selectChangesOf(const History::Step &step)
{
    const auto exists = [this](RecordId graph, const std::string &value) {
        const auto path = value.empty() ? std::nullopt : locateGraph(*model(), graph);
        return path && findDefinition(*model(), {*path, 0}, value);
    };
    const std::vector<RecordId> &nodes = step.shownNodes;
    // An input or output that was moved stays selected, so that it can be moved again.
    const bool isOnlyInterface =
        step.changes.hasInterfaceChanged && step.changes.erased.empty() && nodes.empty();
    if (exists(step.shownValue.graph, step.shownValue.value))
        select(Selection::ofValue(step.shownValue.graph, step.shownValue.value));
    else if (isOnlyInterface && exists(m_selection.graph, m_selection.value))
        return;
    else if (locateNodes(*model(), nodes).empty())
        select({});
    else if (!std::ranges::contains(m_selection.nodes, nodes.front()))
        select(Selection::ofNodes(nodes));
}

void Document::select(Selection selection)
{
    std::ranges::sort(selection.nodes);
    selection.nodes.erase(std::ranges::unique(selection.nodes).begin(), selection.nodes.end());
    if (selection == m_selection)
        return;
    m_selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Document::setResults(RunResults results)
{
    m_results = std::move(results);
    Q_EMIT resultsChanged();
}

RunSettings Document::runSettings() const
{
    const std::vector<WantedInput> inputs = wantedInputs(model());
    const auto isGone = [&](const auto &entry) {
        return std::ranges::none_of(inputs, [&](const WantedInput &input) {
            return input.declaration->name() == entry.first;
        });
    };
    RunSettings settings = m_runSettings;
    std::erase_if(settings.inputs.files, isGone);
    std::erase_if(settings.inputs.typed, isGone);
    std::erase_if(settings.inputs.sizes, [sizes = likelyRunSizes(inputs)](const auto &entry) {
        return !sizes.contains(entry.first);
    });
    return settings;
}

void Document::setTarget(Ref<DeploymentTarget> target)
{
    m_target = std::move(target);
    Q_EMIT targetChanged();
    reassess();
}

void Document::setOverlay(Ref<Overlay> overlay)
{
    if (overlay == m_overlay)
        return;
    m_overlay = std::move(overlay);
    Q_EMIT overlayChanged();
}

void Document::markSaved(Ref<Model> model, Storage storage)
{
    m_history.markSaved(std::move(model));
    // An edit may have been made while the save ran.
    storage.otherSources.add(m_storage.otherSources);
    m_storage = std::move(storage);
    Q_EMIT saved();
}

void Document::reset(History history, Storage storage)
{
    const GraphIndex index(*history.current());
    const auto nodes =
        resolveNodes(index, selectionOf(*model(), locateNodes(*model(), m_selection.nodes)));
    std::vector<RecordId> ids;
    for (const NodeId node : nodes.value_or(std::vector<NodeId>()))
        ids.push_back(index.node(node).id);
    Q_EMIT aboutToReset();
    std::ranges::sort(ids);
    m_history = std::move(history);
    m_storage = std::move(storage);
    m_selection = Selection::ofNodes(std::move(ids));
    m_analyses = std::make_shared<AnalysisCache>(m_history.steps().front().model);
    m_indexes.clear();
    m_assessment = nullptr;
    m_previousAnalysis = nullptr;
    m_results = {};
    m_overlay = nullptr;
    Q_EMIT modelChanged({ModelChange::Cause::Reloaded});
    Q_EMIT assessed();
    Q_EMIT selectionChanged();
}

} // namespace smith
