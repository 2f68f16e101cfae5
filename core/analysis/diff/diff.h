// What differs between two models, in what they compute and in how they are called. How weights are
// stored, the order of nodes and the names of inner values make no difference.
#pragma once

#include "core/base/progress.h"
#include "core/model/model.h"

#include <absl/container/flat_hash_map.h>

namespace smith {

struct Difference
{
    enum class Kind : std::uint8_t { Added, Removed, Changed };

    Kind kind = Kind::Changed;
    std::string subject; // a node's label, "input x", "opset", ...
    std::string detail;
    /// In the new model. For a removed node, that is one which read it.
    RecordId node = 0;
    RecordId oldNode = 0;
    std::string value; // an input, output or weight of the new main graph
    /// For a change in a node: that node in the old model.
    RecordId twin = 0;
    /// Whether only the numbers in a weight differ, as after more training.
    bool isOfWeight = false;
};

struct ModelDiff
{
    /// A value of the new main graph, and the one that stood in its place.
    struct Counterpart
    {

        std::string_view after;
        std::string_view before;
    };
    /// Old and new names. A name is empty where that model has nothing in the other's place.
    using NamePairs = std::vector<std::pair<std::string_view, std::string_view>>;

    Ref<Model> before; // these two hold the names below
    Ref<Model> after;
    std::vector<Difference> differences; // those of weights last
    /// What differs without counting, such as the names of nodes.
    std::vector<std::string> notes;
    /// Why some weights could not be compared; empty if all were.
    std::string unread;

    std::vector<Counterpart> counterparts;                            // producers first
    absl::flat_hash_map<std::string_view, std::string_view> newNames; // where they differ
    NamePairs inputs;
    NamePairs outputs;
};

/// Fails only if cancelled.
Result<ModelDiff> diffModels(const Ref<Model> &before, const Ref<Model> &after,
                             const Progress &progress = {});

/// The differences to list: more than three of weights become one.
std::vector<Difference> withWeightsAsOne(const ModelDiff &diff);

/// "2 changed, 1 added", or "No differences".
std::string summarizeDiff(const ModelDiff &diff);

/// For a picture: the new model with the removed nodes of its main graph put back. Their
/// differences then name them.
Result<Ref<Model>> withRemovedNodes(ModelDiff &diff);

} // namespace smith
