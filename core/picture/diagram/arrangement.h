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
        bool isContinued = false; // a frame that began in an earlier column
    };

    struct Wire
    {
        enum class Bend : std::uint8_t {
            S,       // it leaves and arrives along the flow, or is a straight line in any direction
            Leaving, // a corner that starts along the flow and ends across it
            Arriving, // a corner that starts across the flow
        };

        QPointF from;
        QPointF to;
        Index value = 0;
        Index arrowAt = noIndex; // a box
        Bend bend = Bend::S;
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
    std::vector<Index> boxOfCard; // none for a card outside the group that was laid out
    std::vector<std::pair<Index, Index>> bundled; // a value, and the one whose wire it shares
};

constexpr double frameHeaderHeight = 26;
constexpr double noteGap = 14;

/// What a figure writes beside a box. A note stands left of it or above it, and a label follows its
/// wire on the other side.
struct RoomBeside
{
    double labelWidth = 0;
    std::size_t outletCount = 1;
    QSizeF note{0, 0};
};

struct ArrangementOptions
{
    Index root = 0; // the group to lay out, without its frame
    /// If set, it is called after `sizeOf`, and the room is kept free.
    std::function<RoomBeside(Diagram::Member)> roomBeside;
};

/// `sizeOf` measures a card or a folded group, once each and in the order of `boxes`.
/// `titleWidthOf` measures an open group's heading.
Arrangement arrange(const Diagram &diagram, const OpenGroups &open, Flow flow,
                    const std::function<QSizeF(Diagram::Member)> &sizeOf,
                    const std::function<double(Index group)> &titleWidthOf,
                    const ArrangementOptions &options = {});

/// Opens the groups of `next` that would hide what `placed`, made for `before`, shows.
void keepShown(const Diagram &before, const Arrangement &placed, const Diagram &next,
               OpenGroups &open);

} // namespace smith
