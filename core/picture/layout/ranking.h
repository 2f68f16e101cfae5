// Gives each box a rank, so that nets run downwards and stay short.
#pragma once

#include "core/picture/layout/layered.h"

namespace smith {

/// From 1: rank 0 is the boundary where nets enter.
std::vector<Index> rankBoxes(const LayoutProblem &problem);

} // namespace smith
