// What is written of inferred values, which come later than the layout does.
#pragma once

#include "ui/canvas/scene_painter.h"

namespace smith {

/// Empty if it has none.
std::string outletLabel(const Scene &scene, const Marks &marks, Index outlet);

/// The text of a card's row for a value that nodes without a card compute.
std::string computedText(const Scene &scene, const Marks &marks, const CardFace::Row &row);

} // namespace smith
