// Has ONNX Runtime compute values that rest on constants alone, all in one run.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

struct ComputedConstants
{
    absl::flat_hash_map<ValueId, TensorData> tensors; // of those wanted values that are tensors
    /// If it is not empty, there are no tensors.
    std::string failure;
    NodeId failedNode;
};

/// `nodes` may be of several graphs. They come producers first, and read only one another and dense
/// stored tensors. Fails only if cancelled.
Result<ComputedConstants> computeConstants(const GraphIndex &index, std::span<const NodeId> nodes,
                                           std::span<const ValueId> wanted,
                                           const Progress &progress);

/// Whether such a run can hold the node, whatever it reads.
bool canComputeAlone(const GraphIndex &index, NodeId node);

} // namespace smith
