#include "core/picture/diagram/group_numbering.h"

#include <QHashFunctions>

#include <unordered_map>

namespace smith {
namespace {

// Keys count from the enclosing module, since an edit can split a run or move a section's end.
struct KeyScope
{
    std::size_t module = 0;
    std::unordered_map<std::string_view, int> namesakes;
};

void numberGroup(Diagram &diagram, Index index, const std::string &sectionPrefix, KeyScope &scope,
                 std::vector<Index> &sequence)
{
    Diagram::Group &group = diagram.groups[index];
    group.first = static_cast<Index>(sequence.size());
    int sectionCount = 0;
    for (Diagram::Member &member : group.members) {
        if (!member.isGroup) {
            diagram.cards[member.index].group = index;
            sequence.push_back(std::exchange(member.index, static_cast<Index>(sequence.size())));
            continue;
        }
        Diagram::Group &inner = diagram.groups[member.index];
        const bool isSection = inner.kind == Diagram::Group::Kind::Section;
        const std::string label = isSection ? sectionPrefix + std::to_string(++sectionCount) : "";
        if (isSection)
            inner.name = "Section " + label;
        inner.parent = index;
        inner.key = qHashMulti(scope.module, keyOf(inner.name), scope.namesakes[inner.name]++);
        KeyScope own{inner.key};
        numberGroup(diagram, member.index, isSection ? label + "." : "",
                    inner.kind == Diagram::Group::Kind::Module ? own : scope, sequence);
    }
    group.end = static_cast<Index>(sequence.size());
    for (const Diagram::Member &member : group.members)
        group.nodeCount += member.isGroup
                               ? diagram.groups[member.index].nodeCount
                               : (diagram.cards[sequence[member.index]].node != nullptr ? 1U : 0U);
}

} // namespace

void numberGroups(Diagram &diagram)
{
    std::vector<Index> sequence;
    KeyScope scope;
    numberGroup(diagram, 0, {}, scope, sequence);
    std::vector<Index> newIndex(sequence.size());
    std::vector<Diagram::Card> cards;
    cards.reserve(sequence.size());
    for (const Index old : sequence) {
        newIndex[old] = static_cast<Index>(cards.size());
        cards.push_back(std::move(diagram.cards[old]));
    }
    diagram.cards = std::move(cards);
    for (Diagram::Value &value : diagram.values) {
        value.producer = value.producer == noIndex ? noIndex : newIndex[value.producer];
        std::ranges::for_each(value.readers, [&](Index &reader) { reader = newIndex[reader]; });
        std::ranges::sort(value.readers);
    }
    for (auto &[id, card] : diagram.cardOfNode)
        card = newIndex[card];
}

} // namespace smith
