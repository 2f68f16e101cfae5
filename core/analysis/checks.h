// The checks that need no inference. They are our own code, so they run in this process, and go on
// working when the worker does not.
#pragma once

#include "core/analysis/inference/request.h"
#include "core/analysis/problem.h"
#include "core/model/graph/graph_index.h"
#include "core/model/model.h"

#include <unordered_map>

namespace smith {

/// Imports the newest version of the domain whose schemas the nodes fit, up to what runtimes take.
Fix fixByImport(const GraphIndex &index, std::string_view domain);

/// Undefined and doubly defined values, cycles, order and repeated node names.
NodeOrders checkWiring(const GraphIndex &index, Problems &problems);
/// Operators, attributes and numbers of inputs and outputs, against the schemas.
void checkNodes(const GraphIndex &index, Problems &problems);
/// The amount of data, external data, and element types against the IR version.
void checkTensors(const GraphIndex &index, Problems &problems);
/// Versions, imports, the main graph's interface, metadata and recursive functions.
void checkHeader(const GraphIndex &index, Problems &problems);

} // namespace smith
