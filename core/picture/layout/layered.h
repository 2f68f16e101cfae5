// Lays out one level of a diagram: sizes and connections in, geometry out.
//
// The flow runs along y. Boxes get ranks (ranking.h); each net gets one trunk, with a point in each
// rank that it passes, however many boxes read it; the ranks are ordered (ordering.cpp) and spread
// along x (placement.cpp). Wires bend only in the gaps between ranks, so none can cross a box.
#pragma once

#include <QPointF>
#include <QSizeF>

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <vector>

namespace smith {

using Index = std::uint32_t;
constexpr Index noIndex = UINT32_MAX;

struct LayoutBox
{
    enum class Pins : std::uint8_t {
        Free,    // wherever they cross least
        Ordered, // by their offsets, which are only an order
        Fixed,   // at their offsets from the box's centre
    };

    double width = 0;
    double height = 0;
    Pins inputs = Pins::Free;
    Pins outputs = Pins::Free;
    /// Room that stays free on each side, for a note or a label. A negative one draws the neighbour
    /// nearer.
    double leftMargin = 0;
    double rightMargin = 0;
    double depth = 0; // of that free room along y, if it is more than the height

    double outerWidth() const { return leftMargin + width + rightMargin; }
    double centreInMargins() const { return (leftMargin - rightMargin) / 2; }
    bool operator==(const LayoutBox &) const = default;
};

struct Pin
{
    Index box = noIndex; // none for the level's boundary
    double offset = 0;

    bool operator==(const Pin &) const = default;
};

/// One value, with all that read it.
struct Net
{
    Pin source;
    absl::InlinedVector<Pin, 2> sinks;
    bool isMinor = false; // it bends before any other does

    bool operator==(const Net &) const = default;
};

struct LayoutProblem
{
    /// A net's source comes before its sinks.
    std::vector<LayoutBox> boxes;
    std::vector<Net> nets;
    double labelRun = 14; // how far a wire runs straight from a card, beside its label

    bool isTight = false; // wires take less room to bend, as on a page

    bool operator==(const LayoutProblem &) const = default;
};

/// A straight line if the ends have the same x, else an S that leaves and arrives along y.
struct Stroke
{
    QPointF from;
    QPointF to;
    Index net = 0;
    Index box = noIndex; // that it ends at
};

struct LevelLayout
{
    QSizeF size;                  // nets enter at y = 0 and leave at the full height
    std::vector<QPointF> corners; // of the boxes
    std::vector<Stroke> strokes;
    std::vector<QPointF> sources; // where each net starts
    std::vector<double> exits;    // x where each net leaves the level, if it does
};

/// Deterministic. Takes time in proportion to the boxes and the ranks that the nets span.
LevelLayout layOutLevel(const LayoutProblem &problem);

} // namespace smith
