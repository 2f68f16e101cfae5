// Finds a value by its name as a user typed it.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// The name may be in quotes. Fails, naming the nearest, unless the graph itself defines it.
Result<ValueId> findValue(const GraphIndex &index, GraphId graph, const std::string &typed);

} // namespace smith
