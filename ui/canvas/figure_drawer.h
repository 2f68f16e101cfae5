// Makes the scene of a figure: what the canvas shows of it, and what every export writes.
#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/size_view.h"
#include "core/picture/figure/figure_content.h"
#include "ui/canvas/scene_painter.h"
#include "ui/document/overlay.h"

namespace smith {

SceneOptions optionsOf(const proto::Figure &figure);
/// Only those that have changed.
void storeOptions(const SceneOptions &before, const SceneOptions &options, proto::Figure &figure);

/// What is known of the model. Any of it may be null.
struct FigureFacts
{
    Ref<Assessment> assessment;
    Ref<Analysis> shapes;
    Ref<RunCost> cost;
    Ref<Overlay> overlay; // which takes the place of the figure's colouring
};

struct DrawnFigure
{
    Ref<Scene> scene;
    Marks marks;
    bool repeatsOnce = false;
    std::string misfit; // how it is too large for its page, if it is
};

/// It needs no painter, so it runs on a job's thread.
class FigureDrawer
{
public:
    FigureDrawer(proto::Figure figure, FigureContent content, FigureFacts facts,
                 const TextWidths &widths);

    const proto::Figure &figure() const { return m_figure; }
    const FigureContent &content() const { return m_content; }
    const FigureFacts &facts() const { return m_facts; }
    /// With all of each run, of which the drawn figure may show one layer. Both have the same
    /// groups.
    const Ref<Diagram> &diagram() const { return m_diagram; }
    /// The figure's, or else a line about the model.
    const std::string &caption() const { return m_caption; }
    const DrawnFigure &drawn() const { return m_drawn; }

    /// Calls `take` for each group, with the number of its drawing. Groups that look alike share
    /// one, which is passed the first time.
    void drawEachGroup(const std::function<void(Index group, std::size_t number,
                                                const DrawnFigure *)> &take) const;

private:
    FaceMaker faceMakerFor(const Diagram &diagram) const;
    std::map<Index, std::string> labelsOf(const Scene &scene, Diagram::Member member) const;
    std::shared_ptr<Scene> emptyScene(Ref<Diagram> diagram, OpenGroups open) const;
    void arrangeSheet(Scene &scene, FaceMaker &maker, Index root) const;
    DrawnFigure draw(const FigureFolding &folding, bool isCramped) const;
    std::string fitToPage(Scene &scene, const Marks &marks, const std::vector<QRectF> &texts) const;
    void addFooter(Scene &scene, const Marks &marks, double width) const;

    proto::Figure m_figure;
    FigureContent m_content;
    FigureFacts m_facts;
    TextWidths m_widths;
    SceneOptions m_options;
    std::optional<double> m_width;
    absl::flat_hash_set<RecordId> m_revealed;
    Ref<Diagram> m_diagram;
    std::string m_caption;
    DrawnFigure m_drawn;
};

} // namespace smith
