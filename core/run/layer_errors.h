// How far two models are apart after each node.
#pragma once

#include "core/diff/diff.h"
#include "core/run/run_value.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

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
    /// How much of that the node has added to what it read.
    double rise = 0;
    /// A node that is not only hands an error on, even where it magnifies that, and has no rise.
    bool isChanged = true;
};

struct LayerRun
{
    Ref<Model> model;
    const NamedValues &inputs;
};

/// For each value of the new main graph, the name of the old one that it stands for.
using FormerNames = absl::flat_hash_map<std::string, std::string>;

struct LayerPairing
{
    FormerNames names;
    /// The nodes of the new model that have other parameters or weights.
    absl::flat_hash_set<RecordId> changed;
};

/// One for each node with a result in floats, in the order of the data. It ends where a model
/// fails.
Result<std::vector<LayerError>> compareLayers(const LayerRun &before, const LayerRun &after,
                                              const LayerPairing &pairing,
                                              const Progress &progress);

LayerPairing pairingOf(const ModelDiff &diff);

/// By the nodes' identities, for two snapshots of one document.
FormerNames namesByNode(const Model &before, const Model &after);

} // namespace smith
