// Lets a view offer one of the window's commands, by its id.
#pragma once

#include <QAction>
#include <QWidget>

namespace smith {

inline void triggerCommand(const QWidget &view, const QString &id)
{
    if (auto *action = view.window()->findChild<QAction *>(id))
        action->trigger();
}

} // namespace smith
