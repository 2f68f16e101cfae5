#include "tests/ui/support/window_driver.h"

#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"
#include "ui/window/screenshot.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QLabel>
#include <QPointer>
#include <QPushButton>

namespace smith::test {
namespace {

void collectRows(const QAbstractItemModel &model, const QModelIndex &parent, QModelIndexList &rows)
{
    for (int row = 0; row < model.rowCount(parent); ++row) {
        rows.append(model.index(row, 0, parent));
        collectRows(model, model.index(row, 0, parent), rows);
    }
}

QString rowText(const QModelIndex &index)
{
    return QString(index.data().toString() + " " + index.data(DetailRole).toString()).trimmed();
}

} // namespace

WindowDriver::WindowDriver()
    : settings(pathText(folder / "settings/s.ini"), QSettings::IniFormat), window(settings)
{
    window.resize(1400, 900);
    window.show();
    settle();
    QObject::connect(&m_dialogTimer, &QTimer::timeout, [this] {
        // Queued, since a timer does not fire again while its handler waits on a second dialog.
        QMetaObject::invokeMethod(&m_dialogTimer, [this] { handleDialog(); }, Qt::QueuedConnection);
    });
    m_dialogTimer.start(5);
}

void WindowDriver::finishWith(QDialog &dialog, const QString &button)
{
    clickButton(dialog, button);
    QTRY_VERIFY_WITH_TIMEOUT(!dialog.isVisible(), 60'000);
}

void WindowDriver::handleDialog()
{
    auto *dialog = qobject_cast<QDialog *>(QApplication::activeModalWidget());
    if (dialog == nullptr || dialog->property("isHandled").toBool())
        return;
    ++m_handledCount;
    dialog->setProperty("isHandled", true);
    const QPointer<QDialog> alive = dialog;
    // The handler may still look at it once it is closed.
    const bool deletesItself = dialog->testAttribute(Qt::WA_DeleteOnClose);
    dialog->setAttribute(Qt::WA_DeleteOnClose, false);
    if (m_handlers.empty() && m_otherHandler)
        m_handlers.push_back(m_otherHandler);
    if (m_handlers.empty()) {
        QTest::qFail(qPrintable("unexpected dialog: " + textOf(*dialog)), __FILE__, __LINE__);
    } else {
        const DialogHandler handler = m_handlers.front();
        m_handlers.pop_front();
        // An activation of the main window may still be on its way, and would undo a single one.
        QApplication::processEvents();
        std::ignore = QTest::qWaitFor([&] {
            dialog->activateWindow();
            return dialog->isActiveWindow();
        });
        handler(*dialog);
    }
    if (alive && alive->isVisible())
        alive->done(QDialog::Rejected);
    if (alive && deletesItself)
        alive->deleteLater();
}

void WindowDriver::open(const onnx::ModelProto &model)
{
    window.open(folder.write("m.onnx", model));
    settle();
}

void WindowDriver::settle()
{
    // The timer may answer a dialog in the last moment of a wait, and so start more work.
    for (int handled = -1; std::exchange(handled, m_handledCount) != m_handledCount;) {
        waitUntilSettled(window);
        handleDialog();
    }
    if (QApplication::activeModalWidget() == nullptr &&
        QApplication::activePopupWidget() == nullptr && window.isVisible() &&
        QApplication::activeWindow() != &window) {
        window.activateWindow();
        std::ignore = QTest::qWaitForWindowActive(&window);
    }
}

std::string WindowDriver::parameter(const std::string &node, const std::string &name) const
{
    return parameterText(document().model(), node, name);
}

void WindowDriver::press(QKeyCombination keys)
{
    QWidget *focus = QApplication::focusWidget();
    QTest::keyClick(focus != nullptr ? focus : &window, keys.key(), keys.keyboardModifiers());
    settle();
}

void WindowDriver::type(const QString &text)
{
    QTest::keyClicks(QApplication::focusWidget(), text);
    settle();
}

void WindowDriver::trigger(const QString &id)
{
    window.findChild<QAction *>(id)->trigger();
    settle();
}

void WindowDriver::find(const QString &query)
{
    press(Qt::CTRL | Qt::SHIFT | Qt::Key_F);
    type(query);
    press(Qt::Key_Return);
}

void WindowDriver::clickRow(const QString &viewName, const QString &text,
                            Qt::KeyboardModifiers modifiers)
{
    auto &view = widget<QAbstractItemView>(viewName);
    QModelIndexList rows;
    collectRows(*view.model(), {}, rows);
    const auto row = std::ranges::find(rows, text, rowText);
    if (row == rows.end())
        throw std::runtime_error("no row " + text.toStdString() + " in " +
                                 rowsOf(viewName).join('|').toStdString());
    view.scrollTo(*row);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, modifiers, view.visualRect(*row).center());
    settle();
}

QStringList WindowDriver::rowsOf(const QString &viewName)
{
    QModelIndexList rows;
    collectRows(*widget<QAbstractItemView>(viewName).model(), {}, rows);
    return rows | std::views::transform(rowText) | std::ranges::to<QStringList>();
}

void WindowDriver::typeInto(const QString &row, const QString &text)
{
    QTest::mouseClick(&widget<QLineEdit>(row), Qt::LeftButton);
    press(Qt::CTRL | Qt::Key_A);
    type(text);
}

QString WindowDriver::textOf(const QWidget &parent)
{
    QStringList texts;
    for (const QLabel *label : parent.findChildren<QLabel *>()) {
        if (label->isVisible())
            texts.append(label->text());
    }
    return texts.join('\n');
}

void WindowDriver::clickButton(QWidget &parent, const QString &text)
{
    for (QPushButton *button : parent.findChildren<QPushButton *>()) {
        if (button->isVisible() && button->text().remove('&') == text) {
            QTest::mouseClick(button, Qt::LeftButton);
            return;
        }
    }
    QFAIL(qPrintable("no button " + text));
}

void WindowDriver::answer(const QString &question, const QString &button)
{
    onDialog([=](QDialog &dialog) {
        VERIFY_CONTAINS(textOf(dialog), question.toStdString());
        clickButton(dialog, button);
    });
}

void WindowDriver::chooseFile(const std::string &name)
{
    onDialog([this, name](QDialog &dialog) {
        auto &line = widget<QLineEdit>("fileNameEdit", &dialog);
        line.setText(pathText(folder / name));
        QTest::keyClick(&line, Qt::Key_Return);
    });
}

} // namespace smith::test
