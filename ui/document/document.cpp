#include "ui/document/document.h"

#include "core/picture/diagram/diagram_cache.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/targets/target_check.h"
#include "ui/widgets/plain_text.h"

#include <future>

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
    struct Outcome
    {
        Ref<Assessment> assessment;
        Ref<SizeView> view;
        Ref<Analysis> before;
    };
    InputSizes given = m_runSettings.inputs.sizes;
    given.insert_range(m_sizesOfRun);
    const auto viewOf = [given,
                         earlier = m_sizeView](const Ref<Model> &snapshot,
                                               const Progress &progress) -> Result<Ref<SizeView>> {
        const InputSizes likely = likelyRunSizes(wantedInputs(snapshot));
        InputSizes open = given;
        std::erase_if(open, [&](const auto &size) { return !likely.contains(size.first); });
        if (earlier && earlier->model == snapshot && earlier->given == open)
            return earlier;
        return viewAtSizes(snapshot, open, likely, {progress.stop}, earlier.get());
    };
    const std::size_t position = m_history.position();
    m_costJob.abandon();
    m_analysisJob.start(
        [analyses = m_analyses, target = m_target, now = model(), viewOf,
         previous = position > 0 ? m_history.steps()[position - 1].model
                                 : nullptr](const Progress &progress) -> Result<Outcome> {
            auto viewing = std::async(std::launch::async, viewOf, now, progress);
            TRY_ASSIGN(Assessment assessment, analyses->assessmentOf(now, progress));
            TRY_ASSIGN(const Ref<SizeView> view, viewing.get());
            addSizeProblems(assessment, *view);
            if (target)
                addTargetProblems(assessment, *target);
            Outcome outcome{std::make_shared<const Assessment>(std::move(assessment)), view};
            if (previous && outcome.assessment->analysis->isComplete) {
                TRY_ASSIGN(const Ref<Analysis> plain, analyses->analysisOf(previous, progress));
                TRY_ASSIGN(const Ref<SizeView> earlier, viewOf(previous, progress));
                outcome.before = earlier->shapesOr(plain);
            }
            return outcome;
        },
        [this](const Result<Outcome> &outcome) {
            if (!outcome)
                return;
            m_assessment = outcome->assessment;
            m_sizeView = outcome->view;
            m_previousAnalysis = outcome->before;
            countCost();
            Q_EMIT assessed();
        });
}

void Document::countCost()
{
    m_costJob.start([view = m_sizeView, plain = m_assessment->analysis](
                        const Progress &progress) { return costAt(*view, plain, progress); },
                    [this](const Result<Ref<RunCost>> &cost) {
                        m_cost = cost.value_or(m_cost);
                        Q_EMIT costCounted();
                    });
}

Ref<Analysis> Document::shownAnalysis() const
{
    return m_assessment ? m_sizeView->shapesOr(m_assessment->analysis) : nullptr;
}

void Document::setSizes(InputSizes sizes)
{
    m_sizesOfRun.clear();
    m_runSettings.inputs.sizes = std::move(sizes);
    reassess();
}

void Document::showSizesOfRun(InputSizes sizes)
{
    if (std::exchange(m_sizesOfRun, std::move(sizes)) != m_sizesOfRun)
        reassess();
}

void Document::setRunSettings(RunSettings settings)
{
    if (std::exchange(m_runSettings, std::move(settings)).inputs.sizes !=
        m_runSettings.inputs.sizes)
        setSizes(m_runSettings.inputs.sizes);
}

void Document::setProfile(const Profile &profile)
{
    auto times = std::make_shared<NodeTimes>();
    for (const NodeTime &time : profile.nodes)
        (*times)[time.node] += time.seconds;
    m_nodeTimes = times;
    Q_EMIT costCounted();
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
                            comparison() != nullptr ? comparison()->other.get() : nullptr,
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
    // The ghosts of removed nodes are on the canvas, but not in the model.
    if (std::erase_if(selection.nodes, [this](RecordId node) { return node > model()->lastId; }) >
            0 &&
        selection.nodes.empty())
        selection = {};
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

const Overlay::Comparison *Document::comparison() const
{
    return m_overlay && m_overlay->comparison && m_overlay->comparison->snapshot == model()
               ? &*m_overlay->comparison
               : nullptr;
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
    m_sizeView = nullptr;
    m_cost = nullptr;
    m_nodeTimes = nullptr;
    m_results = {};
    m_overlay = nullptr;
    Q_EMIT modelChanged({ModelChange::Cause::Reloaded});
    Q_EMIT assessed();
    Q_EMIT selectionChanged();
}

} // namespace smith
