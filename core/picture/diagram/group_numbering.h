// The last step of grouping.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// Gives the groups their keys and sections their names, and renumbers the cards so that each
/// group is one range of them.
void numberGroups(Diagram &diagram);

} // namespace smith
