#include "ui/canvas/graph_view.h"

#include "ui/canvas/minimap.h"
#include "ui/canvas/scene_request.h"

#include <QLineF>
#include <QScopedValueRollback>

namespace smith {
namespace {

constexpr double legibleZoom = 0.68;
constexpr double readableZoom = 0.75;
constexpr double comfortableZoom = 0.9;

// The rectangle of a group's frame, or else of the box that holds the card.
QRectF rectOf(const Scene &scene, std::optional<std::size_t> groupKey, Index card)
{
    for (const Arrangement::Box &frame : scene.arrangement.frames) {
        if (scene.diagram->groups[frame.member.index].key == groupKey)
            return frame.rect;
    }
    return scene.arrangement.boxes[scene.arrangement.boxOfCard[card]].rect;
}

} // namespace

GraphView::GraphView(Document &document, const SceneOptions &options, const Memory &memory,
                     QObject *parent)
    : QObject(parent),
      m_document(document),
      m_options(options),
      m_graph(document.model()->graph->id),
      m_openBodies(dominantOwners(*document.model())),
      m_hasFolded(memory.open)
{
    connect(&document, &Document::saved, this, &GraphView::refreshMarks);
    connect(&document, &Document::modelChanged, this, [this](const ModelChange &change) {
        if (change.cause == ModelChange::Cause::Reloaded)
            m_openBodies = dominantOwners(*m_document.model());
        // After a cut or simplifying, what was in view may be gone.
        const bool isCut = change.cause != ModelChange::Cause::Undone && m_scene &&
                           change.changes.erased.size() > m_document.model()->graph->nodes.size();
        rebuild(isCut ? [this] { showStart(); } : keepingAttention());
    });
    connect(&document, &Document::assessed, this, &GraphView::refreshMarks);
    connect(&document, &Document::assessed, this, &GraphView::revealProblems);
    connect(&document, &Document::overlayChanged, this, [this] {
        refreshMarks();
        if (m_scene && (m_figure || m_sceneModel != shownModel()))
            rebuild(keepingAttention());
    });
    connect(&document, &Document::costCounted, this, [this] {
        refreshMarks();
        if (m_figure || m_options.coloring == proto::Figure::MACS)
            rebuild(m_isAtStart ? [this] { showStart(); } : keepingAttention());
    });
    connect(&document, &Document::selectionChanged, this, &GraphView::followSelection);
    // Ids are given out anew, but the groups' keys stay.
    connect(&document, &Document::aboutToReset, this, [this] {
        m_back.clear();
        m_revealed.clear();

        m_forward.clear();
        std::erase_if(m_open, [&](const auto &entry) {
            return entry.first != m_document.model()->graph->id;
        });
        const RecordId main = m_document.model()->graph->id;
        m_arrival = [this, wasMain = std::exchange(m_graph, main) == main] {
            wasMain ? setCamera(m_camera) : showStart();
        };
        m_isSceneOfOldFile = true;
        m_drawnFigure = nullptr;
    });
    if (memory.open)
        m_open[m_graph] = *memory.open;
    rebuild([this, camera = memory.camera] { camera ? setCamera(*camera) : showStart(); });
}

GraphView::Memory GraphView::memory() const
{
    const RecordId main = m_document.model()->graph->id;
    Memory memory;
    if (m_hasFolded && m_open.contains(main))
        memory.open = m_open.at(main);
    if (m_graph == main)
        memory.camera =
            m_figure ? m_cameraOfGraph : (m_isAtStart ? std::nullopt : std::optional(m_camera));
    // A place means nothing with another folding, and a search unfolds too.
    if (memory.camera && m_open.contains(main))
        memory.open = m_open.at(main);
    return memory;
}

bool GraphView::toggleBodies(RecordId owner)
{
    const Model &model = *m_document.model();
    const std::vector<NodePath> paths = locateNodes(model, {&owner, 1});
    if (paths.empty() || !nodeAt(model, paths.front()).hasSubgraphs())
        return false;
    if (m_figure) {
        Q_EMIT bodiesRequested(owner);
        return true;
    }
    if (m_openBodies.erase(owner) == 0)
        m_openBodies.insert(owner);
    rebuild(keepingAttention());
    return true;
}

Ref<Model> GraphView::shownModel() const
{
    const Overlay::Comparison *comparison = m_document.comparison();
    return comparison != nullptr && comparison->withGhosts ? comparison->withGhosts
                                                           : m_document.model();
}

void GraphView::moveClearOf(const QRectF &covered)
{
    if (!m_scene)
        return;
    std::optional<Index> marked;
    if (m_marks.tints && !m_marks.tints->empty())
        marked = m_marks.tints->begin()->first;
    for (const Index box : m_marks.notableBoxes | std::views::reverse)
        marked =
            (m_marks.boxes[box] & (Marks::Selected | Marks::PartlySelected)) != 0 ? box : marked;
    if (!marked)
        return;
    const QRectF &rect = m_scene->arrangement.boxes[*marked].rect;
    const QRectF inView(m_camera.toView(rect.topLeft(), m_viewSize), rect.size() * m_camera.zoom);
    if (covered.left() < 60 ||
        (!covered.intersects(inView) && QRectF({}, m_viewSize).contains(inView)))
        return;
    Camera camera = m_camera;
    camera.pin(rect.center(),
               {std::min(covered.left(), m_viewSize.width()) / 2, m_viewSize.height() / 2},
               m_viewSize);
    setCamera(camera);
}

void GraphView::rebuild(Arrival arrival)
{
    if (m_figure)
        return redrawFigure();
    // A request that supersedes another inherits its purpose.
    if (!m_arrival)
        m_arrival = std::move(arrival);
    const Ref<Model> model = shownModel();
    const GraphPath path = locateGraph(*model, m_graph).value_or(GraphPath());
    m_graph = graphAt(*model, path).id;
    const bool hasGraph = m_scene && !m_scene->sheet;
    const bool isSameDiagram = hasGraph && m_sceneModel == model && m_sceneBodies == m_openBodies &&
                               m_scene->diagram->path == path && !m_hasRevealed &&
                               m_scene->options.showsEveryNode == m_options.showsEveryNode;
    const bool isEdited = hasGraph && !isSameDiagram && !m_isSceneOfOldFile &&
                          graphAt(*m_scene->diagram->model, m_scene->diagram->path).id == m_graph;
    const auto open = m_open.find(m_graph);
    absl::flat_hash_set<RecordId> revealed = m_revealed;
    for (const RecordId node : m_document.history().editedNodes())
        revealed.insert(node);
    for (RecordId ghost = m_document.model()->lastId + 1; ghost <= model->lastId; ++ghost)
        revealed.insert(ghost);
    SceneRequest request{.model = model,
                         .path = path,
                         .diagram = isSameDiagram ? m_scene->diagram : nullptr,
                         .diagrams = m_document.diagrams(),
                         .revealed = std::move(revealed),
                         .bodies = m_openBodies,
                         .open = open != m_open.end() ? std::optional(open->second) : std::nullopt,
                         .before = isEdited ? m_scene : nullptr,
                         .bodiesBefore = m_sceneBodies,
                         .options = m_options,
                         .widths = m_widths};
    m_job.start(
        [request = std::move(request), cost = m_document.cost()](const Progress &progress) {
            return std::pair(
                sceneFor(request, progress),
                overlayOfColoring(request.options.coloring, *request.model, cost.get()));
        },
        [this, model, bodies = m_openBodies](const std::pair<Ref<Scene>, Ref<Overlay>> &built) {
            std::tie(m_scene, m_coloring) = built;
            m_sceneModel = model;
            m_sceneBodies = bodies;
            m_isSceneOfOldFile = m_hasRevealed = false;
            m_open[m_graph] = m_scene->open;
            refreshMarks();
            if (const Arrival pending = std::exchange(m_arrival, {}))
                pending();
            Q_EMIT sceneChanged();
            revealProblems();
        });
}

// The selected card if it is in view, and else the one nearest the middle, stays where it is.
GraphView::Arrival GraphView::keepingAttention()
{
    if (!m_scene || m_scene->arrangement.boxes.empty())
        return {};
    const Arrangement &placed = m_scene->arrangement;
    const QRectF area = m_camera.area(m_viewSize);
    Index best = noIndex;
    const auto rank = [&](Index box) {
        return std::pair((m_marks.boxes[box] & Marks::Selected) == 0,
                         QLineF(placed.boxes[box].rect.center(), area.center()).length());
    };
    m_scene->boxIndex.query(area, [&](Index box) {
        if (m_scene->valueOf(placed.boxes[box]) == noIndex &&
            (best == noIndex || rank(box) < rank(best)))
            best = box;
    });
    if (best == noIndex)
        return [this] { setCamera(m_camera); };
    const QRectF &rect = placed.boxes[best].rect;
    const auto cards =
        std::span(m_scene->diagram->cards).subspan(m_scene->cardsOf(placed.boxes[best]).first);
    const RecordId node = std::ranges::find_if(cards, &Diagram::Card::node)->node->id;
    return [this, node, point = m_camera.toView({rect.center().x(), rect.top()}, m_viewSize)] {
        Camera camera = m_camera;
        if (const auto card = m_scene->diagram->cardOfNode.find(node);
            card != m_scene->diagram->cardOfNode.end()) {
            const QRectF now = rectOf(*m_scene, std::nullopt, card->second);
            camera.pin({now.center().x(), now.top()}, point, m_viewSize);
        }
        setCamera(camera);
    };
}

bool GraphView::reveal(std::span<const RecordId> nodes)
{
    const std::size_t count = m_revealed.size();
    for (const RecordId node : nodes) {
        if (m_scene && m_scene->diagram->hiddenNodes.contains(node))
            m_revealed.insert(node);
    }
    m_hasRevealed = m_hasRevealed || m_revealed.size() != count;
    return m_revealed.size() != count;
}

void GraphView::revealProblems()
{
    if (!m_figure && m_document.assessment() &&
        reveal(m_document.assessment()->problems |
               std::views::transform([](const Problem &problem) { return problem.subject.node; }) |
               std::ranges::to<std::vector>()))
        rebuild(m_isAtStart ? [this] { showStart(); } : keepingAttention());
}

void GraphView::refreshMarks()
{
    if (m_scene && !m_scene->sheet) {
        m_marks = documentMarks(*m_scene, m_document, m_trace, m_coloring.get());
    } else if (m_drawnFigure) {
        m_marks = m_drawnFigure->drawn().marks;
        addSelection(*m_scene, m_document.selection(), Trace::None, m_marks);
    }
    Q_EMIT marksChanged();
    Q_EMIT changed();
}

void GraphView::setViewSize(QSizeF size)
{
    // A panel that opens below covers the picture, and does not move it.
    const QSizeF before = std::exchange(m_viewSize, size);
    if (m_scene && before.width() == size.width() && !m_figure)
        m_camera.centre.ry() += (size.height() - before.height()) / (2 * m_camera.zoom);
    else if (m_isAtStart && m_scene)
        showStart();
}

void GraphView::setCamera(const Camera &camera)
{
    m_camera = camera;
    m_isAtStart = false;
    if (m_scene) {
        // Some of the scene always stays in view.
        const QSizeF slack = m_viewSize * 0.45 / camera.zoom;
        const QRectF reach = m_scene->bounds().adjusted(-slack.width(), -slack.height(),
                                                        slack.width(), slack.height());
        m_camera.centre = {std::clamp(camera.centre.x(), reach.left(), reach.right()),
                           std::clamp(camera.centre.y(), reach.top(), reach.bottom())};
    }
    Q_EMIT changed();
}

void GraphView::zoomBy(double factor, std::optional<QPointF> around)
{
    if (!m_scene)
        return;
    const QPointF point = around.value_or(m_camera.toView(m_camera.centre, m_viewSize));
    const double smallest =
        std::min({Camera::zoomToFit(m_scene->bounds(), m_viewSize) * 0.8, 0.25, m_camera.zoom});
    Camera camera{m_camera.centre,
                  std::clamp(m_camera.zoom * factor, smallest, Camera::largestZoom)};
    camera.pin(m_camera.toScene(point, m_viewSize), point, m_viewSize);
    setCamera(camera);
}

void GraphView::fit()
{
    if (m_scene)
        setCamera({m_scene->bounds().center(), Camera::zoomToFit(m_scene->bounds(), m_viewSize)});
}

// All of it if it can be read that way, else its beginning.
void GraphView::showStart()
{
    fit();
    if (m_camera.zoom < legibleZoom && !m_scene->sheet) {
        const QRectF &bounds = m_scene->bounds();
        const bool isDown = m_options.flow == Flow::TopDown;
        const QRectF across =
            isDown ? QRectF(0, 0, bounds.width(), 1) : QRectF(0, 0, 1, bounds.height());
        const double zoom = std::clamp(Camera::zoomToFit(across, m_viewSize), readableZoom, 0.9);
        // The first card that data reaches, since those that compute sizes may stand aside.
        const auto &boxes = m_scene->arrangement.boxes;
        std::vector<bool> isFed(boxes.size());
        for (const Arrangement::Wire &wire : m_scene->arrangement.wires) {
            if (wire.arrowAt != noIndex)
                isFed[wire.arrowAt] = true;
        }
        const auto start = [&](const Arrangement::Box &box) {
            return std::tuple(m_scene->valueOf(box) != noIndex,
                              !isFed[static_cast<std::size_t>(&box - boxes.data())],
                              isDown ? box.rect.top() : box.rect.left());
        };
        const QPointF first = across.size().boundedTo(m_viewSize / zoom) == across.size()
                                  ? bounds.center()
                                  : std::ranges::min_element(boxes, {}, start)->rect.center();
        const QSizeF half = m_viewSize / (2 * zoom);
        setCamera({isDown ? QPointF(first.x(), bounds.top() + half.height() - 30)
                          : QPointF(bounds.left() + half.width() - 30, first.y()),
                   zoom});
    }
    m_isAtStart = true;
}

void GraphView::setOptions(const SceneOptions &options)
{
    const SceneOptions before = std::exchange(m_options, options);
    if (before != options && m_figure)
        Q_EMIT optionsRequested(before, options);
    else if (before != options)
        rebuild(m_isAtStart ? [this] { showStart(); } : keepingAttention());
}

void GraphView::setTrace(Trace trace)
{
    m_trace = trace;
    refreshMarks();
}

void GraphView::setOpen(Index group, bool isOpen)
{
    if (!m_scene || m_job.isRunning() || group == 0)
        return;
    const Diagram::Group &target = m_scene->diagram->groups[group];
    OpenGroups open = m_scene->open;
    if (isOpen)
        open.insert(target.key);
    else
        open.erase(target.key);
    if (m_figure) {
        Q_EMIT foldingRequested(open);
        return;
    }
    m_open[m_graph] = std::move(open);
    m_hasFolded = true;
    // The group's heading stays where it is, as far as that is in view.
    const bool isDown = m_options.flow == Flow::TopDown;
    const auto headOf = [isDown](const QRectF &rect) {
        return isDown ? QPointF(rect.center().x(), rect.top())
                      : QPointF(rect.left(), rect.center().y());
    };
    QPointF point = m_camera.toView(headOf(rectOf(*m_scene, target.key, target.first)), m_viewSize);
    if (!QRectF({}, m_viewSize).contains(point))
        point = {m_viewSize.width() / 2, m_viewSize.height() / 3};
    rebuild([this, headOf, point, key = target.key] {
        const auto found = std::ranges::find(m_scene->diagram->groups, key, &Diagram::Group::key);
        Camera camera = m_camera;
        if (found != m_scene->diagram->groups.end())
            camera.pin(headOf(rectOf(*m_scene, key, found->first)), point, m_viewSize);
        setCamera(camera);
    });
}

void GraphView::setAllOpen(bool isOpen)
{
    if (!m_scene || m_job.isRunning())
        return;
    const OpenGroups open = isOpen ? allGroups(*m_scene->diagram) : OpenGroups();
    if (m_figure) {
        Q_EMIT foldingRequested(open);
        return;
    }
    m_open[m_graph] = open;
    m_hasFolded = true;
    rebuild(m_isAtStart || !isOpen ? [this] { showStart(); } : keepingAttention());
}

void GraphView::toggleSelectedGroup()
{
    const std::vector<Index> cards =
        m_scene ? selectedCards(*m_scene->diagram, m_document.selection()) : std::vector<Index>();
    if (cards.empty())
        return;
    const Diagram::Member shown =
        m_scene->arrangement.boxes[m_scene->arrangement.boxOfCard[cards.front()]].member;
    const bool isFolded = shown.isGroup && m_scene->diagram->groups[shown.index].end > cards.back();
    setOpen(isFolded ? shown.index : m_scene->diagram->groupAround(cards), isFolded);
}

Selection GraphView::selectionOf(const Arrangement::Box &box) const
{
    const Diagram &diagram = *m_scene->diagram;
    if (const Index value = m_scene->valueOf(box); value != noIndex)
        return selectionOfValue(value);
    return box.member.isGroup ? Selection::ofNodes(diagram.nodesOfGroup(box.member.index),
                                                   diagram.groups[box.member.index].title())
                              : Selection::ofNodes({diagram.cards[box.member.index].node->id});
}

Selection GraphView::selectionOfValue(Index value) const
{
    const Diagram &diagram = *m_scene->diagram;
    const ValueSlot slot = diagram.values[value].slot;
    // A value of an open body belongs to that graph, and may be drawn under another name.
    if (const auto makers = diagram.model != m_sceneModel
                                ? locateNodes(*m_sceneModel, {&slot.owner, 1})
                                : std::vector<NodePath>();
        !makers.empty())
        return Selection::ofValue(
            graphAt(*m_sceneModel, makers.front().graph).id,
            nodeAt(*m_sceneModel, makers.front()).proto().output(static_cast<int>(slot.index)));
    return Selection::ofValue(graphAt(*diagram.model, diagram.path).id,
                              std::string(diagram.values[value].name));
}

void GraphView::pick(const Selection &selection)
{
    const QScopedValueRollback picking(m_isPicking, true);
    m_document.select(selection);
}

void GraphView::goTo(Index box, bool isJump)
{
    if (isJump)
        rememberPlace();
    pick(selectionOf(m_scene->arrangement.boxes[box]));
    scrollTo(m_scene->arrangement.boxes[box].rect);
}

void GraphView::openGraph(RecordId graph)
{
    const Model &model = *m_document.model();
    if (m_figure) {
        if (const GraphPath body = locateGraph(model, graph).value_or(GraphPath());
            !body.steps.empty())
            toggleBodies(nodeAt(model, body.owner()).id);
        return;
    }
    // On the way out of a body, the node that it belongs to is where one arrives.
    GraphPath inner = locateGraph(model, m_graph).value_or(GraphPath());
    for (; !inner.steps.empty(); inner = inner.owner().graph) {
        if (graphAt(model, inner.owner().graph).id == graph) {
            m_document.select(Selection::ofNodes({nodeAt(model, inner.owner()).id}));
            return;
        }
    }
    m_document.select(graph == model.graph->id ? Selection() : Selection::ofGraph(graph));
    if (graph != m_graph) {
        rememberPlace();
        m_graph = graph;
        m_arrival = {};
        rebuild([this] { showStart(); });
    }
}

void GraphView::followSelection()
{
    const Selection &selection = m_document.selection();
    if (!m_isPicking && !m_figure && selection.kind != Selection::Kind::Model) {
        RecordId graph = selection.graph;
        const bool isInScene = m_scene && !m_job.isRunning() &&
                               (!selectedCards(*m_scene->diagram, selection).empty() ||
                                selectedValue(*m_scene->diagram, selection) != noIndex);
        if (const auto paths = isInScene ? std::vector<NodePath>()
                                         : locateNodes(*m_document.model(), selection.nodes);
            !paths.empty())
            graph = graphAt(*m_document.model(), paths.front().graph).id;
        rememberPlace();
        if (!isInScene && graph != 0 && (graph != m_graph || m_job.isRunning())) {
            const bool isOtherGraph = std::exchange(m_graph, graph) != graph || !m_scene;
            m_arrival = {};
            rebuild([this, isOtherGraph] {
                if (isOtherGraph)
                    showStart();
                revealSelection();
            });
        } else if (isInScene) {
            revealSelection();
        }
    }
    m_lastSelection = selection;
    refreshMarks();
}

void GraphView::revealSelection()
{
    const Diagram &diagram = *m_scene->diagram;
    // A node without a card gets one only if all the selected nodes are of that kind.
    std::vector<RecordId> nodes = m_document.selection().nodes;
    if (const Index value = selectedValue(diagram, m_document.selection());
        value != noIndex && diagram.whole && diagram.whole->values[value].producer != noIndex) {
        if (const Node *producer = diagram.whole->cards[diagram.whole->values[value].producer].node)
            nodes.push_back(producer->id);
    }
    if (std::ranges::all_of(nodes,
                            [&](RecordId node) { return diagram.hiddenNodes.contains(node); }) &&
        reveal(nodes))
        return rebuild([this] { revealSelection(); });
    const std::vector<Index> cards = selectedCards(diagram, m_document.selection());
    if (cards.empty())
        return;
    // Several cards stay in their group, folded or not: it is the group that was meant.
    const Index around = diagram.groupAround(cards);
    const bool isWholeGroup = around != 0 && areAllOfGroup(cards, diagram.groups[around]) &&
                              (cards.size() > 1 || m_document.selection().nodes.size() > 1);
    OpenGroups &open = m_open[m_graph];
    openUpTo(diagram, isWholeGroup ? diagram.groups[around].parent : around, open);
    if (open != m_scene->open)
        rebuild([this] { revealSelection(); });
    else if (cards.size() == 1 && m_camera.zoom < readableZoom)
        setCamera({rectOf(*m_scene, {}, cards.front()).center(), comfortableZoom});
    else if (cards.size() == 1 || isWholeGroup || std::ranges::none_of(cards, [&](Index card) {
                 return m_camera.area(m_viewSize).contains(rectOf(*m_scene, {}, card));
             }))
        scrollTo(rectOf(*m_scene,
                        isWholeGroup ? std::optional(diagram.groups[around].key) : std::nullopt,
                        cards.front()));
}

void GraphView::scrollTo(const QRectF &rect)
{
    const double margin = 16 / m_camera.zoom;
    if (m_camera.zoom >= bodyTextScale &&
        m_camera.area(m_viewSize).adjusted(margin, margin, -margin, -margin).contains(rect) &&
        overlapWithMinimap(rect).isEmpty())
        return;
    const double zoom = m_camera.zoom < readableZoom ? comfortableZoom : m_camera.zoom;
    // What is larger than the view is shown from its start.
    const QSizeF shown = rect.size().boundedTo(m_viewSize * 0.85 / zoom);
    const bool isDown = m_options.flow == Flow::TopDown;
    setCamera({isDown ? QPointF(rect.center().x(), rect.top() + (shown.height() / 2))
                      : QPointF(rect.left() + (shown.width() / 2), rect.center().y()),
               zoom});
    if (const QRectF covered = overlapWithMinimap(rect); !covered.isEmpty() && shown == rect.size())
        setCamera({m_camera.centre + QPointF(covered.width() + 8, 0) / zoom, zoom});
}

QRectF GraphView::overlapWithMinimap(const QRectF &rect) const
{
    const QRectF inView(m_camera.toView(rect.topLeft(), m_viewSize), rect.size() * m_camera.zoom);
    return inView & Minimap::of(*m_scene, m_camera, m_viewSize).rect;
}

GraphView::Place GraphView::here() const
{
    return {graphAt(*m_scene->diagram->model, m_scene->diagram->path).id, m_lastSelection, m_camera,
            m_scene->open};
}

void GraphView::rememberPlace()
{
    if (!m_scene || m_scene->sheet || m_job.isRunning())
        return;
    m_forward.clear();
    m_back.push_back(here());
    if (m_back.size() > 100)
        m_back.erase(m_back.begin());
}

void GraphView::go(int direction)
{
    std::vector<Place> &from = direction < 0 ? m_back : m_forward;
    if (!canGo(direction))
        return;
    const Place place = from.back();
    from.pop_back();
    (direction < 0 ? m_forward : m_back).push_back(here());
    m_graph = place.graph;
    m_open[m_graph] = place.open;
    pick(place.selection);
    m_arrival = {};
    rebuild([this, camera = place.camera] { setCamera(camera); });
}

} // namespace smith
