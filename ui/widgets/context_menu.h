// Context menus that survive the widget they are about.
#pragma once

#include <QMenu>

namespace smith {

/// To be shown with `popup`. A job may rebuild the widget while the menu is open, and that would
/// delete a menu on the stack, as `exec` and Qt::ActionsContextMenu have it.
inline QMenu &newContextMenu(QWidget *parent)
{
    auto *menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return *menu;
}

} // namespace smith
