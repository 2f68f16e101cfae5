#include "core/transform/framework/report.h"

#include "core/base/overloaded.h"
#include "core/base/text.h"

#include <set>

namespace smith {
namespace {

using Assignment = ReportLine::Assignment;

std::string describeAssignment(const Assignment &assignment, std::size_t limit)
{
    const auto brief = [&](const std::optional<std::string> &text) {
        return elided(text.value_or("(not set)"), limit);
    };
    const std::string what = formatted("{}: {}", assignment.owner, printable(assignment.name));
    if (assignment.isRedundant)
        return assignment.after ? formatted("{} is {} already", what, brief(assignment.after))
                                : what + " is not set";
    if (!assignment.after)
        return formatted("{} removed (was {})", what, brief(assignment.before));
    return formatted("{} {} → {}", what, brief(assignment.before), brief(assignment.after));
}

std::string describeBriefly(const ReportLine &line, std::size_t limit)
{
    return std::visit(Overloaded{[&](const Assignment &assignment) {
                                     return describeAssignment(assignment, limit);
                                 },
                                 [](const ReportLine::Count &rewrite) {
                                     return formatted("  {}: {}", rewrite.name,
                                                      grouped(rewrite.count));
                                 },
                                 [](const auto &sentence) { return sentence.text; }},
                      line.content);
}

std::string summarizeAssignments(std::span<const ReportLine *const> lines)
{
    std::set<RecordId> nodes;
    std::vector<std::string_view> names;
    for (const ReportLine *line : lines) {
        nodes.insert(line->subject.node);
        if (const std::string &name = std::get<Assignment>(line->content).name;
            !std::ranges::contains(names, name))
            names.push_back(name);
    }
    const auto &last = std::get<Assignment>(lines.back()->content);
    if (nodes.size() == 1 && names.size() == 1)
        return describeAssignment(last, 40);
    if (lines.size() == 2 && nodes.size() == 1 && last.before && last.after)
        return formatted("{}, {} {} → {}", describeBriefly(*lines.front(), 20),
                         printable(last.name), elided(*last.before, 20), elided(*last.after, 20));
    const std::string owner = nodes.size() == 1 ? last.owner : counted(nodes.size(), "node");
    const auto isLikeLast = [&](const ReportLine *line) {
        return std::get<Assignment>(line->content).after == last.after;
    };
    if (names.size() > 1 || !std::ranges::all_of(lines, isLikeLast))
        return formatted("{}: {}", owner, elided(joined(names, ", ", printable), 80));
    return formatted("{}: {} {}", owner, printable(last.name),
                     last.after ? "→ " + elided(*last.after, 40) : "removed");
}

} // namespace

bool ReportLine::isChange() const
{
    const auto *assignment = std::get_if<Assignment>(&content);
    return assignment != nullptr ? !assignment->isRedundant
                                 : std::holds_alternative<Action>(content);
}

std::map<std::string_view, std::size_t> countsIn(const Report &report)
{
    std::map<std::string_view, std::size_t> counts;
    for (const ReportLine &line : report) {
        if (const auto *rewrite = std::get_if<ReportLine::Count>(&line.content))
            counts[rewrite->name] += rewrite->count;
    }
    return counts;
}

std::string describeLine(const ReportLine &line)
{
    return describeBriefly(line, 200) + (line.note.empty() ? "" : " (" + line.note + ")");
}

std::string summarizeReport(std::span<const ReportLine> report)
{
    std::vector<const ReportLine *> changes;
    std::size_t actions = 0;
    for (const ReportLine &line : report) {
        if (line.isChange())
            changes.push_back(&line);
        actions += std::holds_alternative<ReportLine::Action>(line.content) ? 1U : 0U;
    }
    if (changes.empty())
        return "No change";
    if (actions == 0)
        return summarizeAssignments(changes);
    return describeBriefly(*changes.front(), 40) +
           (actions > 1 ? ", and " + counted(actions - 1, "further change") : "");
}

} // namespace smith
