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

SceneOptions sceneOptions(const QSettings &settings)
{
    return {canvasSetting(settings, "sideways") ? Flow::LeftRight : Flow::TopDown,
            canvasSetting(settings, "attributes"), canvasSetting(settings, "weights"),
            canvasSetting(settings, "names"), canvasSetting(settings, "everyNode")};
}

} // namespace smith
