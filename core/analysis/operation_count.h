// Multiply-accumulates of one run, from the inferred shapes: those of convolutions, matrix
// products, attention and recurrent layers. Biases and element-wise operators have none.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/input_sizes.h"

namespace smith {

struct OperationCount
{
    std::vector<double> ofNode; // of the main graph, by position
    double total = 0;
    /// By record id, also for the nodes in bodies, each of which counts as if it ran once.
    std::vector<double> byId;
    double totalWithBodies = 0;
    /// The nodes that have some, or may have, but could not be counted; by the reason.
    std::map<std::string, std::vector<RecordId>> uncounted;
};

/// The sizes of the analysis have to be numbers.
OperationCount countOperations(const Analysis &analysis);

/// "batch = 1, seq = 128".
std::string describeSizes(const InputSizes &sizes);

} // namespace smith
