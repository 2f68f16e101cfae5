// Every command of the window, declared once: its menu, text, shortcut and when it is available.
#pragma once

#include <QAction>

#include <functional>

class QMenu;

namespace smith {

class DocumentPage;
class MainWindow;

class Actions : public QObject
{
public:
    /// Fills the window's menu bar. An action's object name is its stable id.
    explicit Actions(MainWindow &window);

    /// Call it when the current page or its state changes.
    void update();

    QList<QAction *> find(const QStringList &ids) const;
    /// With only what applies to the selection.
    void showSelectionMenu(QPoint globalPoint);

private:
    struct Spec
    {
        QString id;
        QString text;
        QList<QKeySequence> shortcuts;
        QString iconName;
    };
    using PageTest = std::function<bool(DocumentPage &)>;

    QAction *add(QMenu &menu, const Spec &spec, const std::function<void()> &run);
    /// For an action on the current document.
    QAction *addForPage(QMenu &menu, const Spec &spec,
                        const std::function<void(DocumentPage &)> &run, PageTest isAvailable = {});
    void addFileMenu(QMenu &menu);
    void addEditMenu(QMenu &menu);
    void addViewMenu(QMenu &menu);
    void addGraphMenu(QMenu &menu);
    void addModelMenu(QMenu &menu);
    void addRunMenu(QMenu &menu);
    void addCanvasToggle(QMenu &menu, const Spec &spec);
    void addThemeMenu(QMenu &menu);
    void fillRecentMenu(QMenu &menu);

    MainWindow &m_window;
    std::vector<std::pair<QAction *, PageTest>> m_pageActions;
};

} // namespace smith
