// Finds long stretches of nodes that only move data, such as the shifted windows of a Swin.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

class Rearrangements
{
public:
    explicit Rearrangements(const Diagram &diagram);

    /// For each stretch, the positions of its first member and of the one after its last.
    std::vector<std::pair<std::size_t, std::size_t>>
    among(std::span<const Diagram::Member> members) const;

private:
    enum class Work : std::uint8_t { Computes, Moves, HasNoData };

    Work workOf(const Diagram::Member &member) const;

    const Diagram &m_diagram;
    std::vector<Work> m_work; // by card
};

} // namespace smith
