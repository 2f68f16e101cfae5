#include "core/diagram/sections.h"

#include <numeric>

namespace smith {
namespace {

// For each place between two members, the number of values that pass it.
std::vector<int> cutWidths(const Diagram &diagram, std::span<const Diagram::Member> members,
                           std::vector<Index> &placeOf)
{
    for (Index index = 0; index < members.size(); ++index)
        diagram.forEachCard(members[index], [&](Index card) { placeOf[card] = index; });
    std::vector<int> widths(members.size() + 1, 0);
    for (const Diagram::Member &member : members) {
        diagram.forEachCard(member, [&](Index card) {
            for (const Index value : diagram.cards[card].outputs) {
                Index last = placeOf[card];
                for (const Index reader : diagram.readersOf(value))
                    last = placeOf[reader] == noIndex ? last : std::max(last, placeOf[reader]);
                ++widths[placeOf[card] + 1];
                --widths[last + 1];
            }
        });
    }
    for (const Diagram::Member &member : members)
        diagram.forEachCard(member, [&](Index card) { placeOf[card] = noIndex; });
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    return widths;
}

// The places of the few cards that gather much of a list, and the list's end. In a section, such
// a card would draw all those wires into it.
std::vector<std::size_t> hubsAndEnd(const Diagram &diagram,
                                    std::span<const Diagram::Member> members)
{
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < members.size(); ++index) {
        if (!members[index].isGroup && diagram.cards[members[index].index].inputs.size() >
                                           std::max(largestSection, members.size() / 4))
            places.push_back(index);
    }
    places.resize(places.size() > 4 ? 0 : places.size());
    places.push_back(members.size());
    return places;
}

} // namespace

std::vector<std::size_t> sectionEnds(const Diagram &diagram,
                                     std::span<const Diagram::Member> members, std::size_t largest,
                                     std::vector<Index> &scratch)
{
    const std::size_t target = std::min((members.size() + 7) / 8, largest);
    const std::vector<int> widths = cutWidths(diagram, members, scratch);
    const std::vector<std::size_t> stops = hubsAndEnd(diagram, members);
    std::vector<std::size_t> ends;
    for (std::size_t start = 0; start < members.size(); start = ends.back()) {
        // Where fewest values pass, which is between blocks.
        std::size_t &end =
            ends.emplace_back(std::max(*std::ranges::lower_bound(stops, start), start + 1));
        if (end - start > target * 3 / 2) {
            end = std::ranges::min(
                std::views::iota(start + (target * 2 / 3), start + (target * 4 / 3) + 1), {},
                [&](std::size_t cut) {
                    return std::pair(widths[cut],
                                     std::max(cut, start + target) - std::min(cut, start + target));
                });
        }
    }
    return ends;
}

} // namespace smith
