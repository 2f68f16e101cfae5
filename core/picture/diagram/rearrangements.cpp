#include "core/picture/diagram/rearrangements.h"

#include "core/model/operators/operator_facts.h"

namespace smith {

Rearrangements::Rearrangements(const Diagram &diagram)
    : m_diagram(diagram), m_work(diagram.cards.size())
{
    const auto isData = [&](Index value) {
        const Index producer = value != noIndex ? diagram.values[value].producer : noIndex;
        return producer != noIndex && m_work[producer] != Work::HasNoData;
    };
    for (const auto &[card, work] : std::views::zip(diagram.cards, m_work)) {
        if (card.node == nullptr)
            continue;
        const OperatorFacts &facts = factsOf(card.node->key());
        if (facts.has(Trait::ReadsOnlyShape) || std::ranges::none_of(card.inputs, isData))
            work = Work::HasNoData;
        else if ((facts.has(Trait::MovesData) || card.node->is("Pad")) &&
                 isData(card.inputs.front()))
            work = Work::Moves;
    }
}

Rearrangements::Work Rearrangements::workOf(const Diagram::Member &member) const
{
    if (!member.isGroup)
        return m_work[member.index];
    return m_diagram.groups[member.index].kind == Diagram::Group::Kind::Sizes ? Work::HasNoData
                                                                              : Work::Computes;
}

std::vector<std::pair<std::size_t, std::size_t>>
Rearrangements::among(std::span<const Diagram::Member> members) const
{
    constexpr int fewestMoves = 7;
    std::vector<std::pair<std::size_t, std::size_t>> stretches;
    std::pair<std::size_t, std::size_t> stretch;
    int moves = 0;
    for (std::size_t position = 0; position <= members.size(); ++position) {
        const Work work = position < members.size() ? workOf(members[position]) : Work::Computes;
        if (work == Work::Moves)
            stretch = {moves++ == 0 ? position : stretch.first, position + 1};
        else if (work == Work::Computes && std::exchange(moves, 0) >= fewestMoves)
            stretches.push_back(stretch);
    }
    return stretches;
}

} // namespace smith
