// The name, the type and the sizes of the selected values, as rows of the inspector's table.
#pragma once

#include "ui/document/document.h"
#include "ui/properties/property.h"

namespace smith {

/// For several values of one graph, what they have in common, edited together.
std::vector<Property> valueProperties(Document &document, const GraphPath &graph,
                                      std::span<const std::string> names);

} // namespace smith
