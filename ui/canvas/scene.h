// A diagram with its faces and places, ready to paint and to hit. Immutable once built.
#pragma once

#include "ui/canvas/box_index.h"
#include "ui/canvas/card_face.h"

namespace smith {

struct Scene
{
    Ref<Diagram> diagram;
    OpenGroups open;
    SceneOptions options;
    TextWidths widths;
    Arrangement arrangement;
    std::vector<CardFace> faces;          // of the boxes
    std::vector<std::string> frameTitles; // of the frames
    std::vector<std::uint8_t> frameDepths;
    BoxIndex boxIndex, frameIndex, wireIndex, outletIndex;

    /// The first card in a box, and the one past its last.
    std::pair<Index, Index> cardsOf(const Arrangement::Box &box) const;
    /// The value that an input's or output's box stands for; none for other boxes.
    Index valueOf(const Arrangement::Box &box) const;
};

Ref<Scene> buildScene(Ref<Diagram> diagram, OpenGroups open, const SceneOptions &options,
                      const TextWidths &widths);

/// The point of a wire at `t`, from 0 to 1.
QPointF pointOnWire(const Arrangement::Wire &wire, Flow flow, double t);

struct Hit
{
    enum class Kind : std::uint8_t { Nothing, Box, Frame, Wire };

    Kind kind = Kind::Nothing;
    Index index = 0;
    const CardFace::Row *row = nullptr;
    bool isOnChevron = false;
};

/// A frame is hit by its heading only. `reach` is how far off a wire still counts.
Hit hitTest(const Scene &scene, QPointF point, double reach);

} // namespace smith
