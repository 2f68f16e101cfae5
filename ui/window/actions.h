// The window's actions: it finds them by their ids, and keeps each enabled only where it applies.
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
    struct Spec
    {
        QString id; // stable, and the action's object name
        QString text;
        QList<QKeySequence> shortcuts;
        QString iconName;
        QString keywords; // further words by which the search finds it
    };
    using PageTest = std::function<bool(DocumentPage &)>;

    explicit Actions(MainWindow &window);

    QAction *add(QMenu &menu, const Spec &spec, const std::function<void()> &run);
    /// For an action on the current document.
    QAction *addForPage(QMenu &menu, const Spec &spec,
                        const std::function<void(DocumentPage &)> &run, PageTest isAvailable = {});

    /// Call it when the current page or its state changes.
    void update();

    QList<QAction *> find(const QStringList &ids) const;

private:
    MainWindow &m_window;
    std::vector<std::pair<QAction *, PageTest>> m_pageActions;
};

} // namespace smith
