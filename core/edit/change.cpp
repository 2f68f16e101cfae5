#include "core/edit/change.h"

#include "core/base/text.h"

#include <algorithm>
#include <set>

namespace smith {
namespace {

std::string describeBriefly(const Change &change, std::size_t limit)
{
    if (!change.deed.empty())
        return change.subject.empty() ? change.deed
                                      : std::format("{}: {}", change.subject, change.deed);
    const auto brief = [&](const std::optional<std::string> &text) {
        return elided(text.value_or("(not set)"), limit);
    };
    const std::string what = std::format("{}: {}", change.subject, printable(change.name));
    if (!change.isEffective)
        return change.after ? std::format("{} is {} already", what, brief(change.after))
                            : what + " is not set";
    if (!change.after)
        return std::format("{} removed (was {})", what, brief(change.before));
    return std::format("{} {} → {}", what, brief(change.before), brief(change.after));
}

} // namespace

std::string describeChange(const Change &change)
{
    return describeBriefly(change, 200) + (change.note.empty() ? "" : " (" + change.note + ")");
}

std::string summarizeChanges(std::span<const Change> changes)
{
    std::set<RecordId> nodes;
    std::vector<std::string> names;
    const Change *last = nullptr;
    for (const Change &change : changes) {
        if (!change.isEffective)
            continue;
        last = &change;
        nodes.insert(change.node);
        if (!std::ranges::contains(names, change.name))
            names.push_back(change.name);
    }
    if (last == nullptr)
        return "No change";
    const Change &first = *std::ranges::find_if(changes, &Change::isEffective);
    if (const auto deeds = std::ranges::count_if(
            changes,
            [](const Change &change) { return change.isEffective && !change.deed.empty(); });
        deeds > 0)
        return describeBriefly(first, 40) + (deeds > 1 ? ", and more" : "");
    if (nodes.size() == 1 && names.size() == 1)
        return describeBriefly(*last, 40);
    const std::string subject = nodes.size() == 1 ? last->subject : counted(nodes.size(), "node");
    if (changes.size() == 2 && nodes.size() == 1 && names.size() == 2 && last->before &&
        last->after)
        return std::format("{}, {} {} → {}", describeBriefly(first, 20), printable(last->name),
                           elided(*last->before, 20), elided(*last->after, 20));
    if (names.size() > 1)
        return std::format("{}: {}", subject, elided(joined(names, ", ", printable), 80));
    return std::format("{}: {} {}", subject, printable(last->name),
                       last->after ? "→ " + elided(*last->after, 40) : "removed");
}

} // namespace smith
