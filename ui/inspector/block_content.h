// What a recognised block means, with the constants behind that to edit.
#pragma once

#include "ui/inspector/content.h"

namespace smith {

/// False, with `content` as it was, unless the nodes are one block with what only serves it.
bool describeBlock(Document &document, const std::vector<NodePath> &paths,
                   InspectorContent &content);

} // namespace smith
