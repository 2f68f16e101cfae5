// Leads the wires past the cards that a figure leaves out.
#pragma once

#include "core/picture/diagram/collapsed_diagram.h"

namespace smith {

/// `origins` has, for each value, the one that is drawn in its place.
class Bypasses
{
public:
    Bypasses(const Diagram &whole, const Omissions &omitted);

    bool isOmitted(Index card) const { return m_omittedCards.contains(card); }
    /// Call it for the cards in their order. Returns whether this one is left out, and then gives
    /// its outputs their origins.
    bool omit(Index card, std::span<const Diagram::Value> values, std::span<Index> origins);
    /// The card's own, without those that lead nowhere now, and then what else reaches it through
    /// omitted cards.
    Diagram::Indices inputsOf(const Diagram::Card &card, std::span<const Index> origins) const;
    /// Whether an input's or output's card goes, because it was asked to or with its nodes.
    bool isOmittedEnd(Index card, bool isOfCache, bool isUnread) const;

private:
    const Diagram &m_whole;
    const Omissions &m_omitted;
    absl::flat_hash_map<Index, bool> m_omittedCards; // with whether it is in a later layer of a run
    absl::flat_hash_set<Index> m_droppedValues;
    absl::flat_hash_map<Index, Diagram::Indices> m_furtherOrigins;
};

} // namespace smith
