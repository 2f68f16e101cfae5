#include "ui/document/overlay.h"

namespace smith {

Overlay overlayOf(const ModelDiff &diff, bool hasRemovedNodes)
{
    Overlay overlay;
    for (const Difference &difference : diff.differences) {
        if (difference.kind == Difference::Kind::Removed &&
            (!hasRemovedNodes || difference.oldNode == 0))
            continue;
        const bool isBrief =
            difference.kind == Difference::Kind::Changed && difference.detail.size() <= 36;
        overlay.entries.push_back(
            {difference.node, difference.value, difference.kind, isBrief ? difference.detail : ""});
    }
    return overlay;
}

Overlay overlayOf(const Profile &profile)
{
    Overlay overlay{true};
    for (const NodeTime &time : profile.nodes)
        overlay.entries.push_back({.node = time.node, .seconds = time.seconds});
    return overlay;
}

} // namespace smith
