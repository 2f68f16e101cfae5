// Cuts a long list of cards and groups into sections.
#pragma once

#include "core/diagram/diagram.h"

namespace smith {

constexpr std::size_t largestSection = 40;

/// Where each section of about `largest` members, or fewer, ends. `scratch` has noIndex for every
/// card, before and after.
std::vector<std::size_t> sectionEnds(const Diagram &diagram,
                                     std::span<const Diagram::Member> members, std::size_t largest,
                                     std::vector<Index> &scratch);

} // namespace smith
