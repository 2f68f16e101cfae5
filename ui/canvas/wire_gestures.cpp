#include "ui/canvas/wire_gestures.h"

#include "ui/theme/theme.h"

#include <QPainter>

namespace smith {
namespace {

constexpr double plusRadius = 8;

} // namespace

Hit WireGestures::hitAt(QPointF point) const
{
    return hitTest(*m_scene, toScene(point), std::min(5 / m_view.camera().zoom, 20.0));
}

void WireGestures::leave()
{
    m_scene = nullptr;
    m_end.reset();
    m_start.reset();
    m_handle.reset();
    m_plus.reset();
}

bool WireGestures::hover(QPointF point)
{
    const auto shown = [this] {
        return std::pair(m_handle,
                         m_plus.transform([](const WireStart &plus) { return plus.point; }));
    };
    const auto before = shown();
    // The plus stays while the mouse is on its way there.
    const std::optional<WireStart> plus =
        isCurrent() && m_plus && QLineF(point, toView(m_plus->point)).length() < 3 * plusRadius
            ? m_plus
            : std::nullopt;
    leave();
    // Only where the cards can be read, so that panning a far view never rewires. A scene with
    // ghosts is not the model that an edit would change.
    const double zoom = m_view.camera().zoom;
    if (!m_view.scene() || m_view.scene()->sheet || m_view.showsFigure() || zoom < bodyTextScale ||
        m_view.scene()->diagram->model != m_view.document().model())
        return before != shown();
    m_scene = m_view.scene();
    const double reach = 7 / std::min(zoom, 1.0);
    const Hit hit = hitAt(point);
    m_plus = plus;
    m_end = arrowheadAt(*m_scene, toScene(point), reach);
    m_start = m_end ? std::nullopt : outletAt(*m_scene, toScene(point), reach);
    if (const auto source = m_start ? m_start : sourceAt(*m_scene, hit);
        source && (m_start || hit.kind == Hit::Kind::Box)) {
        m_handle = source->point;
    } else if (source && !m_plus) {
        const Flow flow = m_scene->arrangement.flow;
        const Arrangement::Wire &wire = m_scene->arrangement.wires[hit.index];
        // Beside the wire, so that a click on the wire itself still selects it.
        const QPointF aside =
            flow == Flow::TopDown ? QPointF(-2 * plusRadius, 0) : QPointF(0, 2 * plusRadius);
        const QPointF middle = pointOnWire(wire, flow, 0.5);
        m_plus = {
            (QLineF(toView(middle), point).length() < 2 * plusRadius ? middle : toScene(point)) +
                (aside / zoom),
            source->value};
    }
    return before != shown();
}

std::optional<std::string> WireGestures::plusAt(QPointF point) const
{
    return isCurrent() && m_plus && QLineF(point, toView(m_plus->point)).length() <= plusRadius + 1
               ? std::optional(m_plus->value)
               : std::nullopt;
}

QString WireGestures::toolTipAt(QPointF point) const
{
    if (plusAt(point))
        return "Insert a node or an expression here";
    if (m_end)
        return "Drag to another node to rewire this input";
    return m_start ? "Drag to the node that is to read this value" : "";
}

std::pair<std::optional<WireStart>, std::optional<WireEnd>>
WireGestures::endsAfterDropAt(QPointF point) const
{
    if (m_end)
        return {sourceAt(*m_scene, hitAt(point)), m_end};
    return {m_start, inputAt(*m_scene, hitAt(point), toScene(point))};
}

std::optional<Edit> WireGestures::editForDropAt(QPointF point) const
{
    if (!isCurrent())
        return std::nullopt;
    const auto [start, end] = endsAfterDropAt(point);
    return start && end ? std::optional(rewiringEdit(*m_scene, *end, *start)) : std::nullopt;
}

void WireGestures::paint(QPainter &painter, std::optional<QPointF> draggedTo) const
{
    if (!isCurrent())
        return;
    const Theme &theme = Theme::current();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(theme.base);
    painter.setPen(QPen(theme.accent, 1.5));
    if (draggedTo) {
        const auto [start, end] = endsAfterDropAt(*draggedTo);
        const std::array points{start ? toView(start->point) : *draggedTo,
                                end ? toView(end->point) : *draggedTo};
        painter.setPen(QPen(theme.accent, 2, start && end ? Qt::SolidLine : Qt::DashLine));
        painter.drawLine(points[0], points[1]);
        painter.setPen(QPen(theme.accent, 1.5));
        for (const QPointF &point : points)
            painter.drawEllipse(point, 4, 4);
        return;
    }
    if (m_handle)
        painter.drawEllipse(toView(*m_handle), 4, 4);
    if (m_plus) {
        const QPointF centre = toView(m_plus->point);
        painter.drawEllipse(centre, plusRadius, plusRadius);
        painter.drawLine(centre - QPointF(4, 0), centre + QPointF(4, 0));
        painter.drawLine(centre - QPointF(0, 4), centre + QPointF(0, 4));
    }
}

} // namespace smith
