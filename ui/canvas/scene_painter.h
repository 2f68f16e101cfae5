// Paints a scene: the one routine for the screen, the minimap and every kind of picture.
#pragma once

#include "ui/canvas/scene.h"
#include "ui/canvas/surface.h"

namespace smith {

/// What is drawn over the diagram and takes no part in its layout.
struct Marks
{
    enum Flag : std::uint8_t {
        Selected = 1,
        Edited = 2,
        Warning = 4,
        Error = 8,
        PartlySelected = 16,
        Faded = 32,
        Highlighted = 64,
    };

    struct Tint
    {
        enum class Hue : std::uint8_t { Added, Removed, Changed, Matched, Heat };

        Hue hue = Hue::Heat;
        float heat = 0; // from 0 to 1
        std::string tag;
    };

    Ref<Analysis> analysis; // for the shapes on the wires
    /// Each is empty, or has flags for every box, frame or value.
    std::vector<std::uint8_t> boxes, frames, values;
    /// The boxes that are selected or have an error, in order: they show however far out one zooms.
    std::vector<Index> notableBoxes;
    /// By box. If there is an overlay, the boxes without a tint are grey.
    std::optional<std::map<Index, Tint>> tints;
    /// A figure's own colours, by box and by frame.
    std::map<Index, QColor> boxColors, frameColors;
    /// How much of its colour a faded item keeps.
    float fadedStrength = 0.22F;
    /// Empty, or each folded group's share of the model's MACs, by box.
    std::vector<float> operationShares;

    /// A scale of heat if it has a title, and otherwise the kinds of operators.
    struct Legend
    {
        std::string title;
        std::string hottest;
        std::set<Category> categories;
    };
    std::optional<Legend> legend;
};

/// The scales from which text can be read.
constexpr double bodyTextScale = 0.45;
constexpr double titleScale = 0.3;
/// The scale at which nothing is left out, as pictures need it.
constexpr double fullDetail = 1e9;

/// `scale` only decides how much detail is worth drawing.
void paintScene(Surface &surface, const Scene &scene, const Marks &marks, const Theme &theme,
                const QRectF &area, double scale);

QColor canvasColor(const Theme &theme);

QColor mixed(const QColor &base, const QColor &other, float share);
/// `heat` is from 0 to 1.
QColor heatColor(const Theme &theme, float heat);
QRectF tagRect(const Scene &scene, Index box, const Marks::Tint &tint);

} // namespace smith
