// A figure as one HTML file, in which groups open, and nodes are searched and inspected.
#pragma once

#include "ui/canvas/figure_drawer.h"

namespace smith {

std::string webPageOf(const FigureDrawer &drawer, std::string_view title);

} // namespace smith
