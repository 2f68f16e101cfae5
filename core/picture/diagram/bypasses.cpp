#include "core/picture/diagram/bypasses.h"

namespace smith {

Bypasses::Bypasses(const Diagram &whole, const Omissions &omitted)
    : m_whole(whole), m_omitted(omitted)
{
    if (omitted.isEmpty())
        return;
    for (const auto &[index, card] : std::views::zip(std::views::iota(Index{0}), whole.cards)) {
        if (card.node != nullptr ? omitted.nodes.contains(card.node->id)
                                 : omitted.values.contains(whole.values[card.ownValue].name))
            m_omittedCards[index] = false;
    }
    for (const Diagram::Group &group : whole.groups) {
        if (!omitted.repeats.contains(group.key))
            continue;
        for (Index card = whole.cardsOf(group.members.front()).second; card < group.end; ++card)
            m_omittedCards[card] = true;
    }
}

bool Bypasses::omit(Index card, std::span<const Diagram::Value> values, std::span<Index> origins)
{
    const auto found = m_omittedCards.find(card);
    if (found == m_omittedCards.end())
        return false;
    Diagram::Indices sources;
    for (const Index input :
         found->second ? Diagram::Indices() : inputsOf(m_whole.cards[card], origins)) {
        const Index source = input != noIndex ? origins[input] : noIndex;
        if (m_whole.hasWire(source, card) && !values[source].isHidden &&
            !std::ranges::contains(sources, source))
            sources.push_back(source);
    }
    for (const Index output : m_whole.cards[card].outputs) {
        if (const auto standIn = m_omitted.standIns.find(output);
            standIn != m_omitted.standIns.end()) {
            origins[output] = origins[standIn->second];
        } else if (output != noIndex && sources.empty()) {
            m_droppedValues.insert(output);
        } else if (output != noIndex) {
            origins[output] = sources.front();
            m_furtherOrigins[output].assign(sources.begin() + 1, sources.end());
        }
    }
    return true;
}

Diagram::Indices Bypasses::inputsOf(const Diagram::Card &card, std::span<const Index> origins) const
{
    Diagram::Indices inputs = card.inputs;
    for (std::size_t slot = 0; slot < card.inputs.size() && !m_omittedCards.empty(); ++slot) {
        const Index input = card.inputs[slot];
        if (input != noIndex && m_droppedValues.contains(origins[input]))
            inputs[slot] = noIndex;
        else if (const auto further = m_furtherOrigins.find(input);
                 further != m_furtherOrigins.end())
            inputs.insert(inputs.end(), further->second.begin(), further->second.end());
    }
    return inputs;
}

bool Bypasses::isOmittedEnd(Index card, bool isOfCache, bool isUnread) const
{
    const Diagram::Value &value = m_whole.values[m_whole.cards[card].ownValue];
    if (isOmitted(card))
        return true;
    if (m_whole.cards[card].kind == Diagram::Card::Kind::Output)
        return m_droppedValues.contains(m_whole.cards[card].ownValue) ||
               (isOfCache && isOmitted(value.producer));
    return isUnread &&
           std::ranges::any_of(value.readers, std::bind_front(&Bypasses::isOmitted, this));
}

} // namespace smith
