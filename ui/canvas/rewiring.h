// Dragging between the ends of wires: an arrowhead to another source, or an output to an input.
#pragma once

#include "core/transform/framework/edit.h"
#include "ui/canvas/scene.h"

namespace smith {

/// The inputs that one arrow leads to. A folded group may have several that read one value.
struct WireEnd
{
    QPointF point; // of the arrowhead
    std::vector<std::pair<NodePath, std::size_t>> inputs;
};

struct WireStart
{
    QPointF point;
    std::string value;
};

std::optional<WireEnd> arrowheadAt(const Scene &scene, QPointF point, double reach);
/// The arrowhead at the point, or else the nearest of those into the card or folded group there.
std::optional<WireEnd> inputAt(const Scene &scene, const Hit &hit, QPointF point);
/// The value of a wire, or the one that a card or a folded group gives.
std::optional<WireStart> sourceAt(const Scene &scene, const Hit &hit);
/// The source whose wire starts at the point.
std::optional<WireStart> outletAt(const Scene &scene, QPointF point, double reach);
Edit rewiringEdit(const Scene &scene, const WireEnd &end, const WireStart &start);

} // namespace smith
