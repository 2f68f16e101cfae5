// Fits an arrangement on a page: takes out its empty room, and wraps it into columns or rows.
//
// `texts` are the places of all that is written outside the boxes. They keep their size and their
// distance from what they touch, and move with it.
#pragma once

#include "core/picture/diagram/arrangement.h"

namespace smith {

/// `isCramped` takes out all that can go, for a figure that would not fit otherwise.
void tighten(Arrangement &placed, std::vector<QRectF> &texts, bool isCramped = false);

/// Makes it low with few breaks, and no higher than `highest` if it can. It stays too wide if it
/// has no place to break.
void wrap(Arrangement &placed, std::vector<QRectF> &texts, double width, double highest);

} // namespace smith
