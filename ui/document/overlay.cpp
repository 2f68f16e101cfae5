#include "ui/document/overlay.h"

#include <cmath>

namespace smith {

Overlay overlayOf(const ModelDiff &diff, bool hasRemovedNodes)
{
    // After more training every layer has changed, and would hide the few nodes that really have.
    const bool hidesWeights = withWeightsAsOne(diff).size() < diff.differences.size();
    Overlay overlay;
    for (const Difference &difference : diff.differences) {
        if (difference.isOfWeight && hidesWeights)
            continue;
        if (difference.kind == Difference::Kind::Removed &&
            (!hasRemovedNodes || difference.oldNode == 0))
            continue;
        const bool isBrief =
            difference.kind == Difference::Kind::Changed && difference.detail.size() <= 36;
        overlay.entries.push_back(
            {difference.node, difference.value, difference.kind, isBrief ? difference.detail : ""});
    }
    return overlay;
}

Overlay comparisonOverlay(ModelDiff diff, const Ref<Model> &snapshot)
{
    Overlay::Comparison comparison{snapshot, diff.before};
    for (const Difference &difference : diff.differences) {
        if (difference.twin != 0)
            comparison.twins[difference.node] = difference.twin;
    }
    if (std::ranges::any_of(diff.differences, &Difference::oldNode))
        comparison.withGhosts = withRemovedNodes(diff).value_or(nullptr);
    Overlay overlay = overlayOf(diff, comparison.withGhosts != nullptr);
    overlay.comparison = std::move(comparison);
    return overlay;
}

Overlay overlayOf(const Profile &profile)
{
    Overlay overlay{durationText, {}, "Time"};
    for (const NodeTime &time : profile.nodes)
        overlay.entries.push_back({.node = time.node, .amount = time.seconds});
    return overlay;
}

Overlay overlayOf(std::span<const LayerError> layers)
{
    Overlay overlay{percentText, {}, "Share of the error"};
    for (const LayerError &layer : layers)
        overlay.entries.push_back({.node = layer.node, .amount = layer.share});
    return overlay;
}

Overlay overlayOfShares(std::string title, std::span<const double> amounts)
{
    Overlay overlay{shareText, {}, std::move(title)};
    const double total = std::ranges::fold_left(amounts, 0.0, std::plus());
    for (RecordId node = 0; node < amounts.size(); ++node) {
        if (amounts[node] > 0)
            overlay.entries.push_back({.node = node, .amount = amounts[node] / total});
    }
    return overlay;
}

std::string shareText(double share)
{
    return share < 0.001 ? "<0.1%"
                         : percentText(share < 0.01 ? std::round(share * 1000) / 1000 : share);
}

std::string percentText(double share)
{
    if (!std::isfinite(share))
        return "not finite";
    return share >= 0.1 ? formatted("{:.0f}%", 100 * share) : formatted("{:.2g}%", 100 * share);
}

} // namespace smith
