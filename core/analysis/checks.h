// The checks that need no inference. They are our own code, so they run in this process, and go on
// working when the worker does not.
#pragma once

#include "core/analysis/problem.h"
#include "core/model/model.h"

#include <unordered_map>

namespace smith {

/// For each graph whose nodes are out of order, by its id: their positions in an order that works.
using NodeOrders = std::unordered_map<RecordId, std::vector<std::size_t>>;

/// Undefined and doubly defined values, cycles, order and repeated node names.
NodeOrders checkWiring(const Model &model, Problems &problems);
/// Operators, attributes and numbers of inputs and outputs, against the schemas.
void checkNodes(const Model &model, Problems &problems);
/// The amount of data, external data, and element types against the IR version.
void checkTensors(const Model &model, Problems &problems);
/// Versions, imports, the main graph's interface, metadata and recursive functions.
void checkHeader(const Model &model, Problems &problems);

} // namespace smith
