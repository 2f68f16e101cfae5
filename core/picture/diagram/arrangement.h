// Gives a diagram's cards, groups and wires their places.
//
// Each open group is laid out on its own, innermost first, and is then one box with fixed pins in
// the level around it. So folded groups cost nothing, identical blocks are laid out once, and no
// level is large.
#pragma once

#include "core/picture/diagram/folding.h"

#include <QRectF>

namespace smith {

enum class Flow : std::uint8_t { TopDown, LeftRight };

struct Arrangement
{
    struct Box
    {
        QRectF rect;
        Diagram::Member member;
    };

    /// A straight line, or an S that leaves and arrives along the flow.
    struct Wire
    {
        QPointF from;
        QPointF to;
        Index value = 0;
        Index arrowAt = noIndex; // a box
    };

    /// Where a wire leaves its box.
    struct Outlet
    {
        QPointF point;
        Index value = 0;
        Index valueCount = 1; // folded groups bundle the values that go the same way
        Index box = 0;
        bool isOutermost = false; // of its box, so there is room for a label
    };

    Flow flow = Flow::TopDown;
    QRectF bounds;
    std::vector<Box> frames; // open groups, outer ones first
    std::vector<Box> boxes;  // cards and folded groups, in the order of the cards
    std::vector<Wire> wires;
    std::vector<Outlet> outlets;
    std::vector<Index> boxOfCard;
    std::vector<std::pair<Index, Index>> bundled; // a value, and the one whose wire it shares
};

constexpr double frameHeaderHeight = 26;

/// `sizeOf` measures a card or a folded group, once each and in the order of `boxes`.
/// `titleWidthOf` measures an open group's heading.
Arrangement arrange(const Diagram &diagram, const OpenGroups &open, Flow flow,
                    const std::function<QSizeF(Diagram::Member)> &sizeOf,
                    const std::function<double(Index group)> &titleWidthOf);

/// Opens the groups of `next` that would hide what `placed`, made for `before`, shows.
void keepShown(const Diagram &before, const Arrangement &placed, const Diagram &next,
               OpenGroups &open);

} // namespace smith
