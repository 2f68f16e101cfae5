// How far two models are apart after each node.
#pragma once

#include "core/runtime/piecewise_run.h"

#include <absl/container/flat_hash_map.h>

namespace smith {

struct LayerError
{
    RecordId node = 0; // of the new model
    std::string label;
    std::string op;
    double largestError = 0;
    std::optional<double> cosine;
    /// The length of the difference, as a share of that of the old value. Infinite if only one side
    /// is finite.
    double relativeError = 0;
    /// The error if the node is given the old model's values, so that it inherits nothing.
    double ownError = 0;
    /// An estimate of the part that it has in the error of the model's outputs, from 0 to 1.
    double share = 0;
};

/// For each value of the new main graph, the name of the old one that it stands for.
using FormerNames = absl::flat_hash_map<std::string, std::string>;

/// An entry for each node with results in floats, by the worst of them, in the order of the data.
/// It ends where a model fails.
Result<std::vector<LayerError>> compareLayers(const ModelAndInputs &before,
                                              const ModelAndInputs &after, const FormerNames &names,
                                              const Progress &progress);

FormerNames namesByDiff(const ModelDiff &diff);

/// By the nodes' identities, for two snapshots of one document.
FormerNames namesByNode(const Model &before, const Model &after);

} // namespace smith
