// What is written of inferred values, which come later than the layout does.
#pragma once

#include "ui/canvas/scene_painter.h"

namespace smith {

/// For each value that leaves a card or a folded group, its label. That is empty if a value of the
/// same shape enters, since a figure writes a shape only where it changes.
std::map<Index, std::string> changedLabels(const Scene &scene, const Marks &marks,
                                           Diagram::Member member);

/// Empty if it has none.
std::string outletLabel(const Scene &scene, const Marks &marks, Index outlet);

/// The text of a card's row for a value that nodes without a card compute.
std::string computedText(const Scene &scene, const Marks &marks, const CardFace::Row &row);

/// Symbols are shortened first. A number is never cut, since it would read as another.
std::string fittedLabel(const Scene &scene, const std::string &label, double width);

} // namespace smith
