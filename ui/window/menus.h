// What each menu holds, with texts and shortcuts.
#pragma once

#include "ui/window/actions.h"

namespace smith {

class Menus : public QObject
{
public:
    /// Fills the window's menu bar.
    Menus(MainWindow &window, Actions &actions);

    /// It has only what applies to the selection.
    void showSelectionMenu(QPoint globalPoint);
    /// Their keys work only in the views that get them, where nodes are what they would seem to act
    /// on.
    QList<QAction *> nodeActions() const;

private:
    using Spec = Actions::Spec;
    using PageTest = Actions::PageTest;

    /// For an action that has to see all the edits that the user has made so far.
    void addAfterEdits(QMenu &menu, const Spec &spec,
                       const std::function<void(DocumentPage &)> &run, PageTest isAvailable = {});
    void addFileMenu(QMenu &menu);
    void addEditMenu(QMenu &menu);
    void addClipboardItems(QMenu &menu);
    void addViewMenu(QMenu &menu);
    void addGraphMenu(QMenu &menu);
    void addModelMenu(QMenu &menu);
    void addRunMenu(QMenu &menu);
    void addColoringMenu(QMenu &menu);
    void addThemeMenu(QMenu &menu);
    void addComparisonItems(QMenu &menu);
    void fillRecentMenu(QMenu &menu);
    void addCanvasToggle(QMenu &menu, const Spec &spec);

    MainWindow &m_window;
    Actions &m_actions;
};

} // namespace smith
