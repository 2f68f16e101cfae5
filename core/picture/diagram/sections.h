// Cuts a long list of cards and groups into sections.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

constexpr std::size_t largestSection = 40;

/// For each place between two members, the number of values that pass it. `scratch` is as below.
std::vector<int> cutWidths(const Diagram &diagram, std::span<const Diagram::Member> members,
                           std::vector<Index> &scratch);

/// What a section holds, such as "Conv 256, Relu, Add".
std::string describeMembers(const Diagram &diagram, std::span<const Diagram::Member> members);

/// Where each section of about `largest` members, or fewer, ends. `scratch` has noIndex for every
/// card, before and after.
std::vector<std::size_t> sectionEnds(const Diagram &diagram,
                                     std::span<const Diagram::Member> members, std::size_t largest,
                                     std::vector<Index> &scratch);

} // namespace smith
