// Dragging an arrowhead off its wire and onto another source.
#pragma once

#include "core/transform/framework/apply.h"
#include "ui/canvas/scene.h"

namespace smith {

struct LooseEnd
{
    Ref<Scene> scene;
    QPointF point; // of the arrowhead
    NodePath reader;
    std::size_t slot = 0;
};

/// The loose end for the head of an arrow into a node's own input.
std::optional<LooseEnd> arrowheadAt(const Ref<Scene> &scene, QPointF point, double reach);

/// The value of a wire, or the first that a card gives.
std::optional<std::string_view> sourceAt(const Scene &scene, const Hit &hit);

Edit rewiringEdit(const LooseEnd &end, std::string_view source);

} // namespace smith
