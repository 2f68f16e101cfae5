// The canvas, under a bar with its breadcrumbs and buttons.
#pragma once

#include "ui/canvas/canvas.h"

class QHBoxLayout;
class QLabel;

namespace smith {

class GraphPanel : public QWidget
{
public:
    GraphPanel(Document &document, const SceneOptions &options, const GraphView::Memory &memory);

    GraphView &view() { return *m_view; }
    Canvas &canvas() { return *m_canvas; }

    /// The window's actions: the first go before the breadcrumbs, the others after.
    void addButtons(const QList<QAction *> &leading, const QList<QAction *> &trailing);

private:
    void showBreadcrumbs();
    void showWhereabouts();
    void describeModel();

    GraphView *m_view;
    Canvas *m_canvas;
    QHBoxLayout *m_bar;
    QHBoxLayout *m_breadcrumbs;
    QLabel *m_whereabouts;
    std::string m_architecture;
    Job m_job{this};
};

} // namespace smith
