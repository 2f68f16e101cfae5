// How the user likes the canvas, kept in the settings and shared by all tabs.
#pragma once

#include "ui/canvas/card_face.h"

class QSettings;

namespace smith {

/// Each is stored under "canvas/" and the id of the action that toggles it.
bool canvasSetting(const QSettings &settings, const QString &id);
void setCanvasSetting(QSettings &settings, const QString &id, bool isOn);
void setCanvasColoring(QSettings &settings, proto::Figure::Coloring coloring);

SceneOptions sceneOptions(const QSettings &settings);

} // namespace smith
