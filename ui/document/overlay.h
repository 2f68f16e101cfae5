// Colours that take the place of the operators' own on the canvas: a diff, or a profile's heat.
#pragma once

#include "core/diff/diff.h"
#include "core/run/profile.h"

namespace smith {

struct Overlay
{
    struct Entry
    {
        RecordId node = 0;
        std::string value; // in place of a node, an input or output of the main graph
        Difference::Kind kind = Difference::Kind::Changed;
        std::string tag;
        double seconds = 0;
    };

    bool isHeat = false;
    std::vector<Entry> entries;
};

/// Removed nodes are marked only if `withRemovedNodes` has put them back.
Overlay overlayOf(const ModelDiff &diff, bool hasRemovedNodes);
Overlay overlayOf(const Profile &profile);

} // namespace smith
