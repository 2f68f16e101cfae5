#include "ui/document/document.h"

#include "core/edit/target.h"
#include "ui/widgets/plain_text.h"

namespace smith {

Document::Document(OpenedModel opened, QObject *parent)
    : QObject(parent),
      m_history(std::move(opened.model)),
      m_storage(std::move(opened.storage)),
      m_analyses(std::make_shared<AnalysisCache>(model()))
{
    connect(this, &Document::modelChanged, this, &Document::reassess);
    reassess();
}

void Document::reassess()
{
    using Outcome = std::pair<Assessment, Ref<Analysis>>;
    const std::size_t position = m_history.position();
    m_analysisJob.start(
        [analyses = m_analyses, now = model(),
         previous = position > 0 ? m_history.steps()[position - 1].model
                                 : nullptr](const Progress &progress) -> Result<Outcome> {
            TRY_ASSIGN(Assessment assessment, analyses->assessmentOf(now, progress));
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

QString Document::title() const
{
    return pathText((m_storage.path.empty() ? model()->source->path() : m_storage.path).filename());
}

Result<> Document::apply(const Edit &edit)
{
    TRY_ASSIGN(const Applied applied, smith::apply(model(), edit));
    if (applied.model != model())
        add(edit, applied);
    return {};
}

void Document::add(const Edit &edit, const Applied &applied)
{
    m_history.add(edit, applied);
    Q_EMIT modelChanged();
    const std::vector<Change> &changes = applied.changes;
    Q_EMIT announced(toQt(changes.size() == 1 || (!changes.empty() && !changes.front().deed.empty())
                              ? describeChange(changes.front())
                              : summarizeChanges(changes)));
}

void Document::moveTo(std::size_t position)
{
    const std::size_t from = m_history.position();
    if (position == from || position >= m_history.steps().size())
        return;
    m_history.moveTo(position);
    const bool isUndo = position < from;
    const History::Step &step = m_history.steps()[isUndo ? position + 1 : position];
    Q_EMIT modelChanged();
    selectChangesOf(step);
    Q_EMIT announced((isUndo ? "Undid " : "Redid ") + toQt(step.summary));
}

// A change that nobody sees is a trap.
void Document::selectChangesOf(const History::Step &step)
{
    if (step.edit.has_reorder_interface())
        return; // the value that was moved may be moved again
    const auto graph = step.value.empty() ? std::nullopt : locateGraph(*model(), step.graph);
    if (graph && findDefinition(*model(), {*graph, 0}, step.value))
        select(Selection::ofValue(step.graph, step.value));

    else if (locateNodes(*model(), step.nodes).empty())
        select({});
    else if (!std::ranges::contains(m_selection.nodes, step.nodes.front()))
        select(Selection::ofNodes(step.nodes));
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
    m_storage = std::move(storage);
    Q_EMIT modelChanged();
}

void Document::reset(History history, Storage storage)
{
    const auto paths = resolveTarget(*history.current(),
                                     targetOf(*model(), locateNodes(*model(), m_selection.nodes)));
    std::vector<RecordId> ids;
    for (const NodePath &path : paths.value_or(std::vector<NodePath>()))
        ids.push_back(nodeAt(*history.current(), path).id);
    Q_EMIT aboutToReset();
    std::ranges::sort(ids);
    m_history = std::move(history);
    m_storage = std::move(storage);
    m_selection = Selection::ofNodes(std::move(ids));
    m_analyses = std::make_shared<AnalysisCache>(m_history.steps().front().model);
    m_assessment = nullptr;
    m_previousAnalysis = nullptr;
    m_results = {};
    m_overlay = nullptr;
    Q_EMIT modelChanged();
    Q_EMIT assessed();
    Q_EMIT selectionChanged();
}

} // namespace smith
