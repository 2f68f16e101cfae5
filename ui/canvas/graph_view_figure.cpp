#include "ui/canvas/graph_view.h"

namespace smith {

void GraphView::showFigure(Ref<proto::Figure> figure)
{
    const bool showedOne = std::exchange(m_figure, std::move(figure)) != nullptr;
    if (m_figure && !showedOne) {
        m_cameraOfGraph = m_isAtStart ? std::nullopt : std::optional(m_camera);
        m_isAtStart = true;
        m_drawnFigure = nullptr;
    }
    m_arrival = {};
    rebuild([this] { m_cameraOfGraph ? setCamera(*m_cameraOfGraph) : showStart(); });
    Q_EMIT changed();
}

void GraphView::redrawFigure()
{
    // After a reload, ids mean something else until the new model is analysed.
    const FigureFacts facts =
        m_document.isAssessed()
            ? FigureFacts{m_document.assessment(), m_document.shownAnalysis(),
                          m_document.cost() && m_document.cost()->model == m_document.model()
                              ? m_document.cost()
                              : nullptr,
                          m_document.overlay()}
            : FigureFacts();
    m_job.start(
        [figure = m_figure, model = shownModel(), facts, widths = m_widths](const Progress &) {
            return std::make_shared<const FigureDrawer>(*figure, resolveFigure(*figure, model),
                                                        facts, widths);
        },
        [this, model = shownModel()](Ref<FigureDrawer> drawer) {
            m_drawnFigure = std::move(drawer);
            m_scene = m_drawnFigure->drawn().scene;
            m_sceneModel = model;
            refreshMarks();
            m_isAtStart ? showStart() : setCamera(m_camera);
            Q_EMIT sceneChanged();
            Q_EMIT figureDrawn();
        });
}

} // namespace smith
