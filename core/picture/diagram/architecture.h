// What a reader wants to know of a network's attention, and of the network in one line.
#pragma once

#include "core/analysis/analysis.h"
#include "core/picture/diagram/diagram.h"

namespace smith {

struct AttentionParts
{
    /// "Q", "K", "V", or "M" for a mask, by the values that enter. One value may be "QKV".
    std::map<Index, std::string> inputNames;
    std::optional<std::int64_t> heads; // if an attribute says
    Index scores = noIndex;            // otherwise this value's shape does
};

/// Nothing unless the member is an Attention block or an operator that attends.
std::optional<AttentionParts> attentionOf(const Diagram &diagram, Diagram::Member member);

/// From the type of an attention's scores.
std::optional<std::int64_t> headsOf(const Inferred *scores);

/// "30 layers, 9 heads, width 576" or "53 convolutions, down to /32". It may be empty.
std::string describeArchitecture(const Diagram &diagram, const Analysis *analysis);

} // namespace smith
