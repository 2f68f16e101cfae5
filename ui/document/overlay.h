// Colours that take the place of the operators' own on the canvas: a diff, or a profile's heat.
#pragma once

#include "core/analysis/diff/diff.h"
#include "core/runtime/compare/layer_errors.h"
#include "core/runtime/profile.h"

namespace smith {

struct Overlay
{
    struct Entry
    {
        RecordId node = 0;
        std::string value; // in place of a node, an input or output of the main graph
        Difference::Kind kind = Difference::Kind::Changed;
        std::string tag;
        double amount = 0;
        bool isMatch = false; // a dialog would change it, but has not yet
    };

    /// For heat: how an amount reads on a card. Null for a diff.
    std::string (*describeAmount)(double) = nullptr;
    std::vector<Entry> entries;
    std::string legendTitle; // for heat

    /// What a diff shows of the other model.
    struct Comparison
    {
        Ref<Model> snapshot; // of the document, for which this holds
        Ref<Model> other;
        Ref<Model> withGhosts;                         // null if no node was removed
        absl::flat_hash_map<RecordId, RecordId> twins; // of the changed nodes, in the other model
    };
    std::optional<Comparison> comparison;
};

/// Removed nodes are marked only if `withRemovedNodes` has put them back.
Overlay overlayOf(const ModelDiff &diff, bool hasRemovedNodes);
/// With the removed nodes as ghosts, and the old values for the inspector. It takes a job.
Overlay comparisonOverlay(ModelDiff diff, const Ref<Model> &snapshot);
Overlay overlayOf(const Profile &profile);
Overlay overlayOf(std::span<const LayerError> layers);

/// Each node's share of the sum. `amounts` goes by record id.
Overlay overlayOfShares(std::string title, std::span<const double> amounts);

/// The same as `percentText`, but "<0.1%" for what is too small to matter.
std::string shareText(double share);
/// "0.42%".
std::string percentText(double share);

} // namespace smith
