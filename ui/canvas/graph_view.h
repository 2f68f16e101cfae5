// What the canvas shows of a document: which graph, which groups are open, the scene and the
// camera. It follows the document's edits and selection; the widget only paints it and feeds it
// input.
#pragma once

#include "ui/canvas/camera.h"
#include "ui/canvas/figure_drawer.h"
#include "ui/canvas/marks.h"

namespace smith {

class GraphView : public QObject
{
    Q_OBJECT

public:
    /// What comes back when a model is opened again. Each is set only if the user has changed it.
    struct Memory
    {
        std::optional<OpenGroups> open;
        std::optional<Camera> camera;
    };

    GraphView(Document &document, const SceneOptions &options, const Memory &memory,
              QObject *parent);

    Memory memory() const;

    /// Shows this figure in place of the graph, until it is called with null. Meanwhile the view
    /// only asks for changes of the folding and the options.
    void showFigure(Ref<proto::Figure> figure);
    bool showsFigure() const { return m_figure != nullptr; }
    /// Null before the first is ready.
    const Ref<FigureDrawer> &drawnFigure() const { return m_drawnFigure; }
    bool isDrawing() const { return m_job.isRunning(); }
    const BodyOwners &openBodies() const { return m_openBodies; }
    /// Draws the bodies of an If, a Loop or a Scan in place, or stops. Returns false for other
    /// nodes.
    bool toggleBodies(RecordId owner);

    Document &document() const { return m_document; }
    /// The document's, or during a comparison that with the ghosts of the removed nodes.
    Ref<Model> shownModel() const;
    /// Null until the first is ready. After that it may lag the document by a moment.
    const Ref<Scene> &scene() const { return m_scene; }
    const Marks &marks() const { return m_marks; }
    const Camera &camera() const { return m_camera; }
    QSizeF viewSize() const { return m_viewSize; }

    const SceneOptions &options() const { return m_options; }
    Trace trace() const { return m_trace; }

    void setViewSize(QSizeF size);
    void setCamera(const Camera &camera);
    void zoomBy(double factor, std::optional<QPointF> around = std::nullopt);
    void fit();
    /// Brings the marked nodes to the left of this part of the view, which a dialog covers.
    void moveClearOf(const QRectF &covered);
    void setOptions(const SceneOptions &options);
    void setTrace(Trace trace);

    void setOpen(Index group, bool isOpen);
    void setAllOpen(bool isOpen);
    /// Unfolds the selection if it is a folded group, else folds the group that it is or is in.
    void toggleSelectedGroup();

    /// Selects without moving anything.
    void pick(const Selection &selection);
    Selection selectionOf(const Arrangement::Box &box) const;
    Selection selectionOfValue(Index value) const;
    /// Selects the box and scrolls to it. A jump is a step for Back.
    void goTo(Index box, bool isJump);
    void openGraph(RecordId graph);

    bool canGo(int direction) const
    {
        return !m_figure && !(direction < 0 ? m_back : m_forward).empty();
    }
    /// -1 is back and 1 forward.
    void go(int direction);

Q_SIGNALS:
    void changed();
    void sceneChanged();
    /// Every new scene sends this too.
    void marksChanged();
    void figureDrawn();
    void foldingRequested(const smith::OpenGroups &open);
    void bodiesRequested(smith::RecordId owner);
    void optionsRequested(const smith::SceneOptions &before, const smith::SceneOptions &after);

private:
    struct Place
    {
        RecordId graph = 0;
        Selection selection;
        Camera camera;
        OpenGroups open;
    };
    /// Runs once the scene that was asked for is there.
    using Arrival = std::function<void()>;

    void rebuild(Arrival arrival);
    void redrawFigure();
    Arrival keepingAttention();
    /// Gives cards to those of the nodes that have none. Returns whether there were any.
    bool reveal(std::span<const RecordId> nodes);
    void revealProblems();
    void followSelection();
    void revealSelection();
    void scrollTo(const QRectF &rect);
    QRectF overlapWithMinimap(const QRectF &rect) const; // in the view's pixels
    void showStart();
    void refreshMarks();
    Place here() const;
    void rememberPlace();

    Document &m_document;
    TextWidths m_widths;
    SceneOptions m_options;
    Trace m_trace = Trace::None;
    RecordId m_graph = 0;
    std::unordered_map<RecordId, OpenGroups> m_open; // by graph
    absl::flat_hash_set<RecordId> m_revealed;
    bool m_hasRevealed = false; // since the scene was made
    BodyOwners m_openBodies;
    bool m_hasFolded = false;
    Ref<proto::Figure> m_figure;
    Ref<FigureDrawer> m_drawnFigure;
    std::optional<Camera> m_cameraOfGraph; // while a figure is shown, unless it was at its start
    Ref<Overlay> m_coloring;
    Ref<Model> m_sceneModel; // without the open bodies
    BodyOwners m_sceneBodies;
    Ref<Scene> m_scene;
    bool m_isSceneOfOldFile = false; // so its ids mean nothing now
    Marks m_marks;
    Camera m_camera;
    bool m_isAtStart = true; // the camera has not moved since the graph opened
    QSizeF m_viewSize{800, 600};
    Arrival m_arrival;
    bool m_isPicking = false;
    Selection m_lastSelection;
    std::vector<Place> m_back;
    std::vector<Place> m_forward;
    Job m_job{this};
};

} // namespace smith
