// A check of the graph layer's own bookkeeping.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// Throws unless the editor's tables say what a fresh index of the committed model says.
void verifyIndex(const GraphIndex &edited, const Model &committed);

} // namespace smith
