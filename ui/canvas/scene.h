// A diagram with its faces and places, ready to paint and to hit. Immutable once built.
#pragma once

#include "ui/canvas/box_index.h"
#include "ui/canvas/card_face.h"

namespace smith {

/// What a figure has besides its cards and wires.
struct Sheet
{
    struct Note
    {
        Index box = 0;
        std::vector<std::string> lines;
        QSizeF size;
    };

    static constexpr double margin = 12;
    static constexpr double lineHeight = 15;

    QRectF rect;
    double scale = 1; // at which it has the width that was asked for
    bool isDark = false;
    std::vector<std::string> labels; // by outlet
    std::vector<Note> notes;
    double legendTop = 0;
    double captionTop = 0;
    std::vector<std::string> caption;
};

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

    std::optional<Sheet> sheet;

    const QRectF &bounds() const { return sheet ? sheet->rect : arrangement.bounds; }
    /// The first card in a box, and the one past its last.
    std::pair<Index, Index> cardsOf(const Arrangement::Box &box) const;
    /// The value that an input's or output's box stands for; none for other boxes.
    Index valueOf(const Arrangement::Box &box) const;
};

Ref<Scene> buildScene(Ref<Diagram> diagram, OpenGroups open, const SceneOptions &options,
                      const TextWidths &widths);

/// The two halves of that, for a figure, which moves things in between.
void arrangeScene(Scene &scene, FaceMaker &maker, const ArrangementOptions &options = {});
void indexScene(Scene &scene, const FaceMaker &maker);

/// Where the text beside an outlet starts, on its baseline.
QPointF labelAnchor(const Scene &scene, const Arrangement::Outlet &outlet);
QRectF noteRect(const Scene &scene, const Sheet::Note &note);

/// The control point of a wire that turns a corner.
QPointF cornerOf(const Arrangement::Wire &wire, Flow flow);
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
