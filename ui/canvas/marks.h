// Works out a scene's marks from the state of its document.
#pragma once

#include "ui/canvas/scene_painter.h"
#include "ui/document/document.h"

namespace smith {

enum class Trace : std::uint8_t { None, Upstream, Downstream };

/// The cards that show the selection, in order.
std::vector<Index> selectedCards(const Diagram &diagram, const Selection &selection);
/// Whether these cards, which are in order, are the nodes of the group.
bool areAllOfGroup(std::span<const Index> cards, const Diagram::Group &group);
/// None unless the selection is a value of this diagram.
Index selectedValue(const Diagram &diagram, const Selection &selection);

/// Shapes and problems only, as a picture shows them.
Marks assessmentMarks(const Scene &scene, const Assessment *assessment);
void addOverlay(const Scene &scene, const Overlay &overlay, Marks &marks);
/// A trace fades all that the selection does not depend on, or does not affect.
Marks documentMarks(const Scene &scene, const Document &document, Trace trace);

} // namespace smith
