#include "ui/canvas/canvas.h"

#include "ui/canvas/far_titles.h"
#include "ui/canvas/painter_surface.h"
#include "ui/canvas/sheet_painter.h"
#include "ui/canvas/stepping.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/focus_ring.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QMouseEvent>
#include <QTimer>
#include <QToolTip>

namespace smith {
namespace {

void paintCornerLegend(QPainter &painter, const LegendLayout &legend, QSizeF view)
{
    const Theme &theme = Theme::current();
    const QRectF place(QPointF(20.5, view.height() - legend.size.height() - 17.5), legend.size);
    PainterSurface surface(painter, {{}, view}, 1);
    surface.box(place.adjusted(-8, -5, 8, 5), 6, theme.base, theme.border, 1);
    paintLegend(surface, legend, place.topLeft(), theme);
}

} // namespace

Canvas::Canvas(GraphView &view) : m_view(view)
{
    setAccessibleName("Graph");
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(200, 120);
    connect(&view, &GraphView::changed, this, qOverload<>(&QWidget::update));
    connect(&view, &GraphView::marksChanged, this, [this] { m_minimap.forget(); });
    connect(&view.document(), &Document::overlayChanged, this, &Canvas::moveClearOfDialog,
            Qt::QueuedConnection);
}

void Canvas::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(rect(), canvasColor(theme));
    const Ref<Scene> &scene = m_view.scene();
    if (!scene || scene->arrangement.boxes.empty()) {
        painter.setPen(theme.faint);
        painter.drawText(rect(), Qt::AlignCenter, scene ? "This graph is empty." : "");
        return;
    }
    const Camera &camera = m_view.camera();
    const QRectF area = camera.area(size());
    PainterSurface surface(painter, area, camera.zoom);
    if (scene->sheet) {
        painter.fillRect(rect(), theme.handle);
        surface.box(scene->sheet->rect, 0, paperColor(themeOf(*scene->sheet)), theme.border, 1);
        // A page shows all its words at any zoom, as its export will.
        constexpr std::size_t mostCardsInFull = 600;
        paintSheet(surface, *scene, m_view.marks(), area,
                   scene->faces.size() <= mostCardsInFull ? std::max(camera.zoom, bodyTextScale)
                                                          : camera.zoom);
    } else {
        paintScene(surface, *scene, m_view.marks(), theme, area, camera.zoom);
        paintFarTitles(painter, *scene, camera, size());
        if (m_view.marks().legend)
            paintCornerLegend(
                painter, layOutLegend(*m_view.marks().legend, scene->widths, theme, width() - 140),
                size());
    }

    m_minimap.paint(painter, Minimap::of(*scene, camera, size()), *scene, m_view.marks(), area);
    m_wires.paint(painter, m_drag == Drag::Rewire ? std::optional(m_lastPoint) : std::nullopt);
    if (m_drag == Drag::Band) {
        QColor tint = theme.accent;
        tint.setAlpha(30);
        painter.setPen(theme.accent);
        painter.setBrush(tint);
        painter.drawRect(QRectF(m_pressPoint, m_lastPoint).normalized());
    }
    paintFocusRing(*this, painter);
}

void Canvas::resizeEvent(QResizeEvent * /*event*/)
{
    m_view.setViewSize(size());
}

bool Canvas::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto &help = *static_cast<QHelpEvent *>(event);
        const QString ofWire = m_wires.toolTipAt(help.pos());
        QToolTip::showText(help.globalPos(),
                           asToolTip(ofWire.isEmpty() ? toolTipAt(hitAt(help.pos())) : ofWire),
                           this, QRect(help.pos(), QSize()).adjusted(-8, -8, 8, 8));
        return true;
    }
    if (event->type() == QEvent::WindowBlocked)
        QTimer::singleShot(0, this, &Canvas::moveClearOfDialog);
    if (event->type() == QEvent::Leave && m_drag == Drag::None) {
        m_wires.leave();
        update();
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto &gesture = *static_cast<QNativeGestureEvent *>(event);
        if (gesture.gestureType() == Qt::ZoomNativeGesture)
            m_view.zoomBy(1 + gesture.value(), gesture.position());
        return true;
    }
    return QWidget::event(event);
}

Hit Canvas::hitAt(QPointF point) const
{
    const Camera &camera = m_view.camera();
    return m_view.scene() ? hitTest(*m_view.scene(), camera.toScene(point, size()),
                                    std::min(5 / camera.zoom, 20.0))
                          : Hit();
}

void Canvas::moveClearOfDialog()
{
    const QWidget *dialog = QApplication::activeModalWidget();
    if (dialog != nullptr && isVisible() && dialog->property(besideProperty).toBool())
        m_view.moveClearOf(QRectF(mapFromGlobal(dialog->frameGeometry().topLeft()),
                                  dialog->frameGeometry().size()));
}

Selection Canvas::selectionAt(const Hit &hit) const
{
    if (hit.kind == Hit::Kind::Nothing)
        return {};
    const Scene &scene = *m_view.scene();
    if (hit.kind != Hit::Kind::Wire)
        return m_view.selectionOf((hit.kind == Hit::Kind::Box
                                       ? scene.arrangement.boxes
                                       : scene.arrangement.frames)[hit.index]);
    return m_view.selectionOfValue(scene.arrangement.wires[hit.index].value);
}

QString Canvas::toolTipAt(const Hit &hit) const
{
    if (hit.kind == Hit::Kind::Nothing)
        return {};
    if (hit.kind == Hit::Kind::Frame)
        return "Double-click to fold";
    const Scene &scene = *m_view.scene();
    const Index index = hit.kind == Hit::Kind::Wire
                            ? scene.arrangement.wires[hit.index].value
                            : scene.valueOf(scene.arrangement.boxes[hit.index]);
    if (index != noIndex) {
        const Diagram::Value &value = scene.diagram->values[index];
        const Inferred *inferred =
            m_view.marks().analysis ? m_view.marks().analysis->value(value.slot).inferred : nullptr;
        return displayName(value.name) + (inferred != nullptr ? "\n" + toQt(inferred->text) : "") +
               (hit.kind == Hit::Kind::Wire ? "\nDouble-click to go to its other end" : "");
    }
    const Diagram::Member member = scene.arrangement.boxes[hit.index].member;
    return member.isGroup ? "Double-click to unfold"
                          : displayName(scene.diagram->cards[member.index].node->name());
}

void Canvas::mousePressEvent(QMouseEvent *event)
{
    if (event->button() == Qt::BackButton || event->button() == Qt::ForwardButton)
        m_view.go(event->button() == Qt::BackButton ? -1 : 1);
    if (!m_view.scene() ||
        (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton))
        return;
    m_pressPoint = m_lastPoint = event->position();
    m_clickActed = false;
    m_wires.hover(m_pressPoint);
    m_draggedMinimap = Minimap::of(*m_view.scene(), m_view.camera(), size());
    m_drag = event->button() == Qt::MiddleButton ? Drag::Pan : Drag::Click;
    if (m_draggedMinimap.rect.contains(m_pressPoint)) {
        m_drag = Drag::Minimap;
        m_clickActed = true;
        mouseMoveEvent(event);
    }
}

void Canvas::mouseMoveEvent(QMouseEvent *event)
{
    const QPointF point = event->position();
    if (m_drag == Drag::Click) {
        if ((point - m_pressPoint).manhattanLength() < QApplication::startDragDistance())
            return;
        m_drag = event->modifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier)
                     ? Drag::Band
                     : (m_wires.isOnEnd() ? Drag::Rewire : Drag::Pan);
    }
    const Camera camera = m_view.camera();
    if (m_drag == Drag::Pan) {
        setCursor(Qt::ClosedHandCursor);
        m_view.setCamera({camera.centre - ((point - m_lastPoint) / camera.zoom), camera.zoom});
    } else if (m_drag == Drag::Minimap) {
        m_view.setCamera({m_draggedMinimap.toScene(point), camera.zoom});
    } else if (m_drag == Drag::Band || m_drag == Drag::Rewire) {
        update();
    } else {
        if (m_wires.hover(point))
            update();
        const Hit hit = hitAt(point);
        if (m_wires.isOnEnd())
            setCursor(Qt::CrossCursor);
        else
            setCursor(m_wires.plusAt(point) || hit.isOnChevron ||
                              (hit.row != nullptr && hit.row->body != 0)
                          ? Qt::PointingHandCursor
                          : Qt::ArrowCursor);
    }
    m_lastPoint = point;
}

void Canvas::mouseReleaseEvent(QMouseEvent *event)
{
    const Drag drag = std::exchange(m_drag, Drag::None);
    unsetCursor();
    if (const auto value = drag == Drag::Click ? m_wires.plusAt(m_pressPoint) : std::nullopt) {
        const Diagram &diagram = *m_view.scene()->diagram;
        m_clickActed = true;
        m_view.pick(Selection::ofValue(graphAt(*diagram.model, diagram.path).id, *value));
        triggerCommand(*this, "insertNode");
    } else if (drag == Drag::Click) {
        click(hitAt(m_pressPoint), event->modifiers());
    } else if (drag == Drag::Band) {
        selectBand(event->modifiers().testFlag(Qt::ControlModifier));
    } else if (const auto edit =
                   drag == Drag::Rewire ? m_wires.editForDropAt(event->position()) : std::nullopt) {
        Q_EMIT rewireRequested(*edit);
    }
    m_wires.leave();
    update();
}

void Canvas::click(const Hit &hit, Qt::KeyboardModifiers modifiers)
{
    m_clickActed = hit.isOnChevron || (hit.row != nullptr && hit.row->body != 0);
    if (m_clickActed) {
        activate(hit, m_pressPoint);
        return;
    }
    Selection selection = selectionAt(hit);
    if (modifiers.testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier)) {
        std::vector<RecordId> nodes;
        std::ranges::sort(selection.nodes);
        std::ranges::set_symmetric_difference(m_view.document().selection().nodes, selection.nodes,
                                              std::back_inserter(nodes));
        selection = Selection::ofNodes(std::move(nodes));
    }
    m_view.pick(selection);
}

void Canvas::selectBand(bool adds)
{
    const Camera &camera = m_view.camera();
    std::vector<RecordId> nodes =
        adds ? m_view.document().selection().nodes : std::vector<RecordId>();
    m_view.scene()->boxIndex.query(
        QRectF(camera.toScene(m_pressPoint, size()), camera.toScene(m_lastPoint, size()))
            .normalized(),
        [&](Index box) {
            nodes.append_range(m_view.selectionOf(m_view.scene()->arrangement.boxes[box]).nodes);
        });
    m_view.pick(Selection::ofNodes(std::move(nodes)));
}

void Canvas::mouseDoubleClickEvent(QMouseEvent *event)
{
    if (event->button() == Qt::LeftButton && !m_clickActed)
        activate(hitAt(event->position()), event->position());
}

void Canvas::activate(const Hit &hit, QPointF point)
{
    const Ref<Scene> scene = m_view.scene();
    if (hit.kind == Hit::Kind::Wire) {
        m_view.goTo(farEndOf(*scene, hit.index, m_view.camera().toScene(point, size())), true);
    } else if (hit.kind == Hit::Kind::Frame) {
        m_view.setOpen(scene->arrangement.frames[hit.index].member.index, false);
    } else if (hit.kind == Hit::Kind::Box) {
        const Arrangement::Box &box = scene->arrangement.boxes[hit.index];
        const std::vector<CardFace::Row> &rows = scene->faces[hit.index].rows;
        const CardFace::Row *row =
            hit.row == nullptr && !rows.empty() && rows.front().body != 0 ? &rows.front() : hit.row;
        const Node *node =
            box.member.isGroup ? nullptr : scene->diagram->cards[box.member.index].node;
        if (box.member.isGroup) {
            m_view.setOpen(box.member.index, true);
        } else if (hit.row == nullptr && node != nullptr && m_view.toggleBodies(node->id)) {
            return;
        } else if (row != nullptr && row->body != 0) {
            m_view.openGraph(row->body);
        } else {
            m_view.pick(m_view.selectionOf(box));
            Q_EMIT editRequested(row != nullptr ? toQt(row->parameter) : QString());
        }
    }
}

void Canvas::contextMenuEvent(QContextMenuEvent *event)
{
    const Hit hit = event->reason() == QContextMenuEvent::Mouse ? hitAt(event->pos()) : Hit();
    if (hit.kind != Hit::Kind::Nothing &&
        (hit.kind != Hit::Kind::Box || (m_view.marks().boxes[hit.index] & Marks::Selected) == 0))
        m_view.pick(selectionAt(hit));
    Q_EMIT menuRequested(event->globalPos());
}

void Canvas::wheelEvent(QWheelEvent *event)
{
    const bool isTouchpad = event->deviceType() == QInputDevice::DeviceType::TouchPad;
    if (event->modifiers().testFlag(Qt::ControlModifier) != (m_wheelZooms && !isTouchpad)) {
        m_view.zoomBy(std::pow(1.0015, event->angleDelta().y()), event->position());
        return;
    }
    QPointF delta =
        isTouchpad && !event->pixelDelta().isNull() ? event->pixelDelta() : event->angleDelta();
    // A wheel scrolls along the flow.
    if (event->modifiers().testFlag(Qt::ShiftModifier) !=
        (!isTouchpad && m_view.options().flow == Flow::LeftRight))
        delta = delta.transposed();
    m_view.setCamera(
        {m_view.camera().centre - (delta / m_view.camera().zoom), m_view.camera().zoom});
}

Index Canvas::currentBox() const
{
    const std::vector<Index> cards =
        selectedCards(*m_view.scene()->diagram, m_view.document().selection());
    return cards.empty() ? noIndex : m_view.scene()->arrangement.boxOfCard[cards.front()];
}

void Canvas::step(QPoint direction)
{
    const Scene &scene = *m_view.scene();
    if (scene.arrangement.flow == Flow::LeftRight)
        direction = direction.transposed();
    Index box = currentBox();
    if (box == noIndex)
        scene.boxIndex.query(m_view.camera().area(size()),
                             [&](Index visible) { box = std::min(box, visible); });
    else
        box = direction.y() != 0 ? nextAlongFlow(scene, box, direction.y() > 0)
                                 : nextAcrossFlow(scene, box, direction.x());
    if (box != noIndex)
        m_view.goTo(box, false);
}

void Canvas::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (!m_view.scene() || m_view.scene()->arrangement.boxes.empty()) {
        event->ignore();
    } else if (key >= Qt::Key_Left && key <= Qt::Key_Down) {
        step(std::array{QPoint(-1, 0), QPoint(0, -1), QPoint(1, 0),
                        QPoint(0, 1)}[static_cast<std::size_t>(key - Qt::Key_Left)]);
    } else if (key == Qt::Key_Home || key == Qt::Key_End) {
        m_view.goTo(key == Qt::Key_Home
                        ? 0
                        : static_cast<Index>(m_view.scene()->arrangement.boxes.size() - 1),
                    true);
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && currentBox() != noIndex) {
        activate({Hit::Kind::Box, currentBox()}, {});
    } else if (key == Qt::Key_Delete && m_view.showsFigure()) {
        Q_EMIT hideRequested();
    } else if (key == Qt::Key_F2 && m_view.showsFigure()) {
        Q_EMIT editRequested({});
    } else if (key == Qt::Key_F2) {
        triggerCommand(*this, "rename");
    } else if (key == Qt::Key_Space) {
        m_view.toggleSelectedGroup();
    } else if (key == Qt::Key_Escape && m_drag == Drag::Rewire) {
        m_drag = Drag::None;
        update();
    } else if (key == Qt::Key_Escape && m_view.trace() != Trace::None) {
        m_view.setTrace(Trace::None);
    } else if (key == Qt::Key_Escape) {
        m_view.pick({});
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace smith
