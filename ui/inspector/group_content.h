// What several nodes amount to as one part of the model: their interface and their cost.
#pragma once

#include "ui/inspector/content.h"

namespace smith {

void describeGroup(const Document &document, std::span<const NodePath> paths,
                   InspectorContent &content);

} // namespace smith
