// Moves from box to box along the wires, for the arrow keys.
#pragma once

#include "ui/canvas/scene.h"

namespace smith {

/// Of the boxes that feed this one, or that it feeds, the one most in line with it.
Index nextAlongFlow(const Scene &scene, Index box, bool isDownstream);
/// The nearest box to one side that shares a neighbour with it; none if there is none.
Index nextAcrossFlow(const Scene &scene, Index box, int direction);

/// The box at the end of a wire's value that is farther from `point`.
Index farEndOf(const Scene &scene, Index wire, QPointF point);

} // namespace smith
