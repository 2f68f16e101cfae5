// The widget that paints a GraphView and turns the mouse, the touchpad and keys into its commands.
#pragma once

#include "ui/canvas/graph_view.h"
#include "ui/canvas/minimap.h"
#include "ui/canvas/wire_gestures.h"

#include <QWidget>

namespace smith {

class Canvas : public QWidget
{
    Q_OBJECT

public:
    explicit Canvas(GraphView &view);

    Selection selectionAt(QPointF point) const { return selectionAt(hitAt(point)); }
    /// Ctrl swaps scrolling and zooming.
    void setWheelZooms(bool zooms) { m_wheelZooms = zooms; }

Q_SIGNALS:
    /// For the selected node; without a name, for its first parameter.
    void editRequested(const QString &parameter);
    void hideRequested();
    void menuRequested(QPoint globalPoint);
    void rewireRequested(const smith::Edit &edit);

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    enum class Drag : std::uint8_t { None, Click, Pan, Band, Minimap, Rewire };

    Hit hitAt(QPointF point) const;
    void moveClearOfDialog();
    Selection selectionAt(const Hit &hit) const;
    QString toolTipAt(const Hit &hit) const;
    void click(const Hit &hit, Qt::KeyboardModifiers modifiers);
    void activate(const Hit &hit, QPointF point);
    void selectBand(bool adds);
    Index currentBox() const;
    void step(QPoint direction);

    GraphView &m_view;
    MinimapPainter m_minimap;
    bool m_wheelZooms = false;
    Drag m_drag = Drag::None;
    QPointF m_pressPoint;
    QPointF m_lastPoint;
    Minimap m_draggedMinimap; // as it was at the press, since it may scroll
    WireGestures m_wires{m_view};
    bool m_clickActed = false; // so that a double click does not act again
};

} // namespace smith
