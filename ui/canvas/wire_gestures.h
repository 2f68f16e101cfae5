// What the mouse does to wires: it drags their ends, and clicks the plus beside one.
#pragma once

#include "ui/canvas/graph_view.h"
#include "ui/canvas/rewiring.h"

class QPainter;

namespace smith {

/// Points are in the view's pixels.
class WireGestures
{
public:
    explicit WireGestures(const GraphView &view) : m_view(view) {}

    /// Follows the mouse while no button is down. Returns whether there is something new to paint.
    bool hover(QPointF point);
    void leave();
    bool isOnEnd() const { return m_end || m_start; }
    /// The value whose plus is at the point.
    std::optional<std::string> plusAt(QPointF point) const;
    QString toolTipAt(QPointF point) const;
    /// For the end that was under the mouse when its button went down.
    std::optional<Edit> editForDropAt(QPointF point) const;
    void paint(QPainter &painter, std::optional<QPointF> draggedTo) const;

private:
    QPointF toScene(QPointF point) const
    {
        return m_view.camera().toScene(point, m_view.viewSize());
    }
    QPointF toView(QPointF point) const { return m_view.camera().toView(point, m_view.viewSize()); }
    bool isCurrent() const { return m_scene && m_scene == m_view.scene(); }
    Hit hitAt(QPointF point) const;
    std::pair<std::optional<WireStart>, std::optional<WireEnd>>
    endsAfterDropAt(QPointF point) const;

    const GraphView &m_view;
    Ref<Scene> m_scene; // that the following are of
    std::optional<WireEnd> m_end;
    std::optional<WireStart> m_start;
    std::optional<QPointF> m_handle; // at the output of the card under the mouse
    std::optional<WireStart> m_plus;
};

} // namespace smith
