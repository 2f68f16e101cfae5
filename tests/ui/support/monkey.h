// Uses the window at random, by keys and clicks that take the same way as a user's.
#pragma once

#include "tests/support/models.h"
#include "ui/window/main_window.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QTimer>

#include <random>

class QFileDialog;

namespace smith::test {

class Monkey
{
public:
    /// It opens and saves files in `folder` alone, and starts over with `model` when no tab is
    /// left.
    Monkey(MainWindow &window, const Folder &folder, Path model, std::uint32_t seed);

    void run(int actions);

    /// What dialogs have said about a fault of the program's own.
    QStringList faults;
    int dialogs = 0;
    int edits = 0;

private:
    int below(qsizetype count);
    bool chance(int percent) { return below(100) < percent; }
    template <class List>
    auto pick(const List &list)
    {
        return *std::next(list.begin(), below(std::ssize(list)));
    }

    void takeTurn();
    void act(QWidget &top);
    void noteState();
    void answerFileDialog(QFileDialog &dialog);
    void useMenu(QMenu &menu);
    void useCommand();
    void useMouse(QWidget &top);
    void typeText(const QString &text);
    void press(QKeyCombination keys);
    QWidget &topWindow() const;

    MainWindow &m_window;
    const Folder &m_folder;
    Path m_model;
    std::mt19937 m_random;
    int m_actionsLeft = 0;
    QEventLoop m_loop;
    QTimer m_timer;
    /// The depth of event loops at which each action that has not yet returned was begun.
    std::vector<int> m_openActions;
    QDeadlineTimer m_patience;
    Ref<Model> m_lastSnapshot;
};

} // namespace smith::test
