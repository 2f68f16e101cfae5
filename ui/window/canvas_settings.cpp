#include "ui/window/canvas_settings.h"

#include <QSettings>

namespace smith {

bool canvasSetting(const QSettings &settings, const QString &id)
{
    return settings.value("canvas/" + id, id == "weights").toBool();
}

void setCanvasSetting(QSettings &settings, const QString &id, bool isOn)
{
    settings.setValue("canvas/" + id, isOn);
}

void setCanvasColoring(QSettings &settings, proto::Figure::Coloring coloring)
{
    settings.setValue("canvas/coloring", static_cast<int>(coloring));
}

SceneOptions sceneOptions(const QSettings &settings)
{
    const int coloring = settings.value("canvas/coloring").toInt();
    return {canvasSetting(settings, "sideways") ? Flow::LeftRight : Flow::TopDown,
            canvasSetting(settings, "attributes"),
            canvasSetting(settings, "weights"),
            canvasSetting(settings, "names"),
            canvasSetting(settings, "everyNode"),
            proto::Figure::Coloring_IsValid(coloring)
                ? static_cast<proto::Figure::Coloring>(coloring)
                : proto::Figure::PLAIN};
}

} // namespace smith
