#include "core/transform/history/history.h"

namespace smith {

History::History(Ref<Model> opened) : m_saved(opened)
{
    m_steps.push_back({std::move(opened), {}, "Opened"});
}

Result<Report> History::apply(const Edit &edit)
{
    TRY_ASSIGN(Applied applied, smith::apply(current(), edit));
    add(applied);
    return std::move(applied.report);
}

void History::add(const Applied &applied)
{
    if (applied.model == current())
        return;
    ++m_position;
    m_steps.resize(m_position);
    m_steps.push_back(stepOf(applied));
}

void History::addRevision(const Applied &applied)
{
    Step step = stepOf(applied);
    step.isRevision = true;
    step.variant.clear();
    step.changes = m_steps[m_position].changes;
    step.changes.append(applied.changes);
    m_steps.resize(++m_position);
    m_steps.push_back(std::move(step));
}

const Ref<Model> &History::beforeLastEdit() const
{
    std::size_t position = m_position;
    while (m_steps[position].isRevision)
        --position;
    return m_steps[std::max(position, 1UZ) - 1].model;
}

History::Step History::stepOf(const Applied &applied)
{
    Step step{applied.model, applied.replayable, summarizeReport(applied.report), applied.changes};
    step.variant = applied.variant;
    for (const ReportLine &line : applied.report) {
        if (line.isChange() && line.subject.node != 0)
            step.shownNodes.push_back(line.subject.node);
        else if (line.isChange() && step.shownNodes.empty() && step.shownValue.value.empty())
            step.shownValue = line.subject;
    }
    if (applied.showsCreatedNodes)
        step.shownNodes = applied.changes.created;
    return step;
}

void History::moveTo(std::size_t position)
{
    m_position = std::min(position, m_steps.size() - 1);
}

void History::markSaved(Ref<Model> model)
{
    m_saved = std::move(model);
    const auto saved = std::ranges::find(m_steps, m_saved, &Step::model);
    for (auto step = m_steps.begin(); saved != m_steps.end() && step <= saved; ++step)
        step->variant.clear();
}

std::string History::unsavedVariant() const
{
    std::string words;
    for (const Step &step : m_steps | std::views::take(m_position + 1))
        addVariant(words, step.variant);
    return words;
}

std::unordered_set<RecordId> History::editedNodes() const
{
    // If the saved step was dropped, all since the opening counts.
    const auto savedStep = std::ranges::find(m_steps, m_saved, &Step::model);
    const auto saved = static_cast<std::size_t>(savedStep - m_steps.begin()) % m_steps.size();
    std::unordered_set<RecordId> nodes;
    for (std::size_t step = std::min(saved, m_position); step < std::max(saved, m_position);
         ++step) {
        nodes.insert_range(m_steps[step + 1].changes.created);
        nodes.insert_range(m_steps[step + 1].changes.modified);
    }
    return nodes;
}

bool History::isRevised(std::size_t position) const
{
    return position < m_position && m_steps[position + 1].isRevision;
}

std::vector<History::Step> History::stepsAfter(std::size_t start) const
{
    std::vector<Step> steps;
    for (std::size_t position = start + 1; position <= m_position; ++position) {
        if (!isRevised(position))
            steps.push_back(m_steps[position]);
    }
    return steps;
}

std::optional<std::vector<History::Step>> History::stepsSinceSave() const
{
    for (std::size_t position = 0; position <= m_position; ++position) {
        if (m_steps[position].model == m_saved && !isRevised(position))
            return stepsAfter(position);
    }
    return std::nullopt;
}

} // namespace smith
