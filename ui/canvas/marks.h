// Works out a scene's marks from the state of its document.
#pragma once

#include "ui/canvas/scene_painter.h"
#include "ui/document/document.h"

namespace smith {

enum class Trace : std::uint8_t { None, Upstream, Downstream };

/// The cards that show the selection, in order.
std::vector<Index> selectedCards(const Diagram &diagram, const Selection &selection);
/// The card that stands for each node: its own, or that of the node whose subgraph it is in.
std::unordered_map<RecordId, Index> cardsStandingFor(const Diagram &diagram,
                                                     const std::vector<RecordId> &nodes);
/// Whether these cards, which are in order, are the nodes of the group.
bool areAllOfGroup(std::span<const Index> cards, const Diagram::Group &group);
/// None unless the selection is a value of this diagram.
Index selectedValue(const Diagram &diagram, const Selection &selection);

/// Shapes and problems only, as a picture shows them.
Marks assessmentMarks(const Scene &scene, const Assessment *assessment);

/// The heat of a colouring. It is null for one that has none, or while the cost is not known.
Ref<Overlay> overlayOfColoring(proto::Figure::Coloring coloring, const Model &model,
                               const RunCost *cost);
/// Adds the overlay if there is one, or else the legend that the scene's options ask for.
void addColoring(const Scene &scene, const Overlay *overlay, Marks &marks);
void addOperationShares(const Scene &scene, const RunCost *cost, Marks &marks);
void addSelection(const Scene &scene, const Selection &selection, Trace trace, Marks &marks);

/// `coloring` shows unless the document has an overlay. A trace fades all that the selection does
/// not depend on, or does not affect.
Marks documentMarks(const Scene &scene, const Document &document, Trace trace,
                    const Overlay *coloring);

} // namespace smith
