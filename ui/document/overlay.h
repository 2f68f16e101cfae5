// Colours that take the place of the operators' own on the canvas: a diff, or a profile's heat.
#pragma once

#include "core/analysis/diff/diff.h"
#include "core/runtime/compare/layer_errors.h"
#include "core/runtime/profile.h"

namespace smith {

struct Overlay
{
    struct Entry
    {
        RecordId node = 0;
        std::string value; // in place of a node, an input or output of the main graph
        Difference::Kind kind = Difference::Kind::Changed;
        std::string tag;
        double amount = 0;
    };

    /// For heat: how an amount reads on a card. Null for a diff.
    std::string (*describeAmount)(double) = nullptr;
    std::vector<Entry> entries;
};

/// Removed nodes are marked only if `withRemovedNodes` has put them back.
Overlay overlayOf(const ModelDiff &diff, bool hasRemovedNodes);
Overlay overlayOf(const Profile &profile);
Overlay overlayOf(std::span<const LayerError> layers);

/// "0.42%".
std::string percentText(double share);

} // namespace smith
