// Finds the nodes that only compute sizes for others. In an export with dynamic axes they are most
// of the graph, and hide the path of the data.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// Marks their values, and moves each connected piece of a module into a new module below it.
void separateShapeArithmetic(Diagram &diagram, ModuleTree &tree);

} // namespace smith
