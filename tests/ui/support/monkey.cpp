#include "tests/ui/support/monkey.h"

#include "tests/ui/support/window_driver.h"
#include "ui/widgets/plain_text.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QMenu>
#include <QThread>

namespace smith::test {
namespace {

constexpr auto monkeyTexts =
    std::to_array<const char *>({"0",      "1",        "-1",       "2",      "3",
                                 "0.5",    "1, 1",     "2,2",      "1e40",   "nan",
                                 "N",      "float16",  "int64[2]", "fill 0", "Relu",
                                 "Add",    "Conv",     "op:Add",   "op:*",   "at:1",
                                 "linear", "<b>x</b>", "\"",       "%1 & {", "99999999999999",
                                 "x",      " "});

constexpr auto monkeyKeys = std::to_array<QKeyCombination>({Qt::Key_Tab,
                                                            Qt::SHIFT | Qt::Key_Backtab,
                                                            Qt::Key_Up,
                                                            Qt::Key_Down,
                                                            Qt::Key_Down,
                                                            Qt::Key_Left,
                                                            Qt::Key_Right,
                                                            Qt::Key_Home,
                                                            Qt::Key_End,
                                                            Qt::Key_PageDown,
                                                            Qt::Key_Space,
                                                            Qt::Key_Return,
                                                            Qt::Key_Return,
                                                            Qt::Key_Escape,
                                                            Qt::Key_Delete,
                                                            Qt::Key_F2,
                                                            Qt::Key_F4,
                                                            Qt::Key_Backspace,
                                                            Qt::CTRL | Qt::Key_A,
                                                            Qt::CTRL | Qt::Key_Z,
                                                            Qt::CTRL | Qt::Key_R,
                                                            Qt::SHIFT | Qt::Key_Down,
                                                            Qt::ALT | Qt::Key_Delete});

// Lists and canvases have much to click on, and labels little.
int appealOf(const QWidget &widget)
{
    if (qobject_cast<const QAbstractItemView *>(widget.parentWidget()) != nullptr ||
        widget.accessibleName() == "Graph")
        return 12;
    return widget.focusPolicy() != Qt::NoFocus || widget.inherits("QAbstractButton") ||
                   widget.inherits("QTabBar") || widget.inherits("QMenuBar")
               ? 4
               : 1;
}

} // namespace

Monkey::Monkey(MainWindow &window, const Folder &folder, Path model, std::uint32_t seed)
    : m_window(window), m_folder(folder), m_model(std::move(model)), m_random(seed)
{
    // Queued, since a timer does not fire again while its handler waits on a dialog.
    QObject::connect(&m_timer, &QTimer::timeout, [this] {
        QMetaObject::invokeMethod(&m_timer, [this] { takeTurn(); }, Qt::QueuedConnection);
    });
}

void Monkey::run(int actions)
{
    m_actionsLeft = actions;
    m_timer.start(2);
    m_loop.exec();
    m_timer.stop();
}

int Monkey::below(qsizetype count)
{
    return static_cast<int>(m_random() % static_cast<std::uint64_t>(std::max<qsizetype>(count, 1)));
}

QWidget &Monkey::topWindow() const
{
    if (QWidget *popup = QApplication::activePopupWidget())
        return *popup;
    QWidget *dialog = QApplication::activeModalWidget();
    return dialog != nullptr ? *dialog : m_window;
}

void Monkey::takeTurn()
{
    // An action that opens a dialog returns only when later actions have closed that.
    const int depth = QThread::currentThread()->loopLevel();
    if (!m_openActions.empty() && m_openActions.back() >= depth)
        return;
    if (!m_patience.hasExpired() &&
        std::ranges::any_of(m_window.findChildren<Job *>(), &Job::isRunning))
        return;
    noteState();
    QWidget &top = topWindow();
    if (m_actionsLeft <= 0 && &top == &m_window)
        return m_loop.quit();
    m_openActions.push_back(depth);
    if (m_actionsLeft-- > 0)
        act(top);
    else
        top.close();
    m_openActions.pop_back();
    // It mostly waits for the result, and sometimes does not.
    m_patience.setRemainingTime(chance(80) ? 400 : 0);
}

void Monkey::noteState()
{
    if (QWidget *dialog = QApplication::activeModalWidget();
        dialog != nullptr && !dialog->property("isSeen").toBool()) {
        dialog->setProperty("isSeen", true);
        ++dialogs;
        if (const QString text = WindowDriver::textOf(*dialog);
            text.contains("background has failed") ||
            text.contains("internal", Qt::CaseInsensitive))
            faults.append(text);
    }
    if (DocumentPage *page = m_window.currentPage()) {
        const Ref<Model> &now = page->document().model();
        edits +=
            std::exchange(m_lastSnapshot, now) != now && page->document().history().position() > 0;
    }
}

void Monkey::act(QWidget &top)
{
    const bool isMain = &top == &m_window;
    if (isMain && (!top.isVisible() || (m_window.currentPage() == nullptr && chance(50)))) {
        m_window.show();
        return m_window.open(m_model);
    }
    if (top.windowType() != Qt::Popup && !top.isActiveWindow())
        top.activateWindow();
    if (auto *dialog = qobject_cast<QFileDialog *>(&top))
        return answerFileDialog(*dialog);
    if (auto *menu = qobject_cast<QMenu *>(&top); menu != nullptr && chance(70))
        return useMenu(*menu);
    const int choice = below(100);
    if (choice < 40) {
        useMouse(top);
    } else if (choice < 55) {
        press(pick(monkeyKeys));
    } else if (choice < 72) {
        typeText(QString(pick(monkeyTexts)) + (chance(60) ? "\r" : ""));
    } else if (choice < 75) {
        top.resize(500 + below(1200), 350 + below(800));
    } else if (isMain) {
        useCommand();
    } else {
        press(chance(50) ? Qt::Key_Return : Qt::Key_Escape);
    }
}

// Clicks in a file dialog could reach any file of the machine.
void Monkey::answerFileDialog(QFileDialog &dialog)
{
    const QDir folder(pathText(m_folder / ""));
    QString name = formatted("saved{}", m_random()).c_str();
    if (dialog.fileMode() == QFileDialog::Directory)
        folder.mkdir(name);
    else if (dialog.acceptMode() == QFileDialog::AcceptOpen)
        name = pick(folder.entryList(QDir::Files));
    // Large models would fill the disk.
    if (chance(30) || (dialog.acceptMode() == QFileDialog::AcceptSave && folder.count() > 30))
        return press(Qt::Key_Escape);
    auto *line = dialog.findChild<QLineEdit *>("fileNameEdit");
    line->setText(folder.filePath(name));
    QTest::keyClick(line, Qt::Key_Return);
}

void Monkey::useMenu(QMenu &menu)
{
    if (menu.actions().isEmpty())
        return press(Qt::Key_Escape);
    const QPoint point = menu.actionGeometry(pick(menu.actions())).center();
    const QPointer<QWindow> window = menu.windowHandle();
    QTest::mouseMove(window, point);
    if (window)
        QTest::mouseClick(window, Qt::LeftButton, {}, point);
}

void Monkey::useCommand()
{
    QList<QAction *> commands = m_window.findChildren<QAction *>();
    commands.removeIf([](const QAction *action) {
        return !action->property("isCommand").toBool() || !action->isEnabled();
    });
    const QAction *command = pick(commands);
    if (!command->shortcut().isEmpty())
        return press(command->shortcut()[0]);
    const QString words = command->iconText().remove(u'…');
    press(Qt::Key_F1);
    typeText(words + "\r");
}

void Monkey::useMouse(QWidget &top)
{
    QList<QWidget *> targets{&top};
    for (QWidget *widget : top.findChildren<QWidget *>()) {
        if (widget->window() == &top && widget->isVisible() && !widget->visibleRegion().isEmpty())
            targets.append(QList<QWidget *>(appealOf(*widget), widget));
    }
    const auto pointIn = [&](const QWidget *widget) {
        const QRect area = widget->visibleRegion().boundingRect();
        return widget->mapTo(&top,
                             area.topLeft() + QPoint(below(area.width()), below(area.height())));
    };
    const QWidget *target = pick(targets);
    const QPoint from = pointIn(target);
    const QPoint to = pointIn(chance(70) ? target : pick(targets));
    const auto modifiers = pick(std::array{Qt::NoModifier, Qt::NoModifier, Qt::NoModifier,
                                           Qt::ShiftModifier, Qt::ControlModifier});
    // Any event may close the window that it goes to.
    const QPointer<QWindow> window = top.windowHandle();
    const auto send = [&](QTest::MouseAction action, Qt::MouseButton button, QPoint point) {
        if (window && window->isVisible())
            QTest::mouseEvent(action, window, button, modifiers, point);
    };
    const int choice = below(100);
    if (choice < 8)
        return QTest::wheelEvent(window, from, {0, chance(50) ? 240 : -240}, {}, modifiers);
    const Qt::MouseButton button = choice < 16 ? Qt::RightButton : Qt::LeftButton;
    send(QTest::MousePress, button, from);
    const bool drags = choice >= 85;
    if (drags) {
        send(QTest::MouseMove, Qt::NoButton, (from + to) / 2);
        send(QTest::MouseMove, Qt::NoButton, to);
    }
    send(QTest::MouseRelease, button, drags ? to : from);
    if (choice >= 75 && !drags && &topWindow() == &m_window)
        send(QTest::MouseDClick, button, from);
}

void Monkey::typeText(const QString &text)
{
    for (const QChar character : text) {
        if (qobject_cast<QFileDialog *>(QApplication::activeModalWidget()) != nullptr)
            return;
        const QString typed = character.toLatin1() != 0 ? QString(character) : " ";
        for (const bool isPress : {true, false})
            QTest::simulateEvent(topWindow().windowHandle(), isPress,
                                 QTest::asciiToKey(typed.front().toLatin1()), {}, typed, false);
    }
}

void Monkey::press(QKeyCombination keys)
{
    QTest::keyClick(topWindow().windowHandle(), keys.key(), keys.keyboardModifiers());
}

} // namespace smith::test
