#include "core/history/history.h"

namespace smith {

History::History(Ref<Model> opened) : m_saved(opened)
{
    m_steps.push_back({std::move(opened), {}, {}, "Opened"});
}

Result<Report> History::apply(const Edit &edit)
{
    TRY_ASSIGN(Applied applied, smith::apply(current(), edit));
    add(edit, applied);
    return std::move(applied.report);
}

void History::add(const Edit &edit, const Applied &applied)
{
    if (applied.model == current())
        return;
    ++m_position;
    m_steps.resize(m_position);
    m_steps.push_back(stepOf(edit, applied));
}

History::Step History::stepOf(const Edit &edit, const Applied &applied)
{
    Step step{applied.model, edit, applied.replayable, summarizeReport(applied.report),
              applied.changes};
    step.attachments = applied.attachments;
    for (const ReportLine &line : applied.report) {
        if (line.isChange() && line.subject.node != 0)
            step.shownNodes.push_back(line.subject.node);
        else if (line.isChange() && step.shownNodes.empty() && step.shownValue.value.empty())
            step.shownValue = line.subject;
    }
    return step;
}

void History::moveTo(std::size_t position)
{
    m_position = std::min(position, m_steps.size() - 1);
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

std::optional<std::span<const History::Step>> History::stepsSinceSave() const
{
    for (std::size_t position = 0; position <= m_position; ++position) {
        if (m_steps[position].model == m_saved)
            return stepsSinceOpening().subspan(position);
    }
    return std::nullopt;
}

} // namespace smith
