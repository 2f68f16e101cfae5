// Writes the figure that the canvas shows to a file or to the clipboard.
#pragma once

#include "ui/canvas/graph_view.h"
#include "ui/pictures/picture.h"

class QSettings;

namespace smith {

class FigureExport : public QObject
{
public:
    FigureExport(GraphView &view, QSettings &settings, QWidget *parent);

    /// Whether the figure is drawn from the model as it is now, with all its shapes and shares.
    bool isReady() const;
    Job &job() { return m_job; }
    void chooseFile();
    /// As PNG and as SVG, so that each program takes what suits it.
    void copy();

private:
    void saveTo(const Path &path);
    /// If the figure is being drawn, calls it afterwards and returns true.
    bool putOff(const std::function<void()> &action);

    GraphView &m_view;
    QSettings &m_settings;
    QWidget *m_parent;
    Job m_job{this};
};

} // namespace smith
