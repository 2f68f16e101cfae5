// Drives a real window by keys and clicks, as a user would.
#pragma once

#include "tests/support/models.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"

#include <QDialog>
#include <QLineEdit>
#include <QSettings>

#include <deque>

namespace smith::test {

class WindowDriver
{
public:
    using DialogHandler = std::function<void(QDialog &)>;

    WindowDriver();

    const Folder folder;
    QSettings settings;
    MainWindow window;

    /// Writes the model to m.onnx and opens it.
    void open(const onnx::ModelProto &model);
    void settle();
    Document &document() const { return window.currentPage()->document(); }
    std::string parameter(const std::string &node, const std::string &name) const;

    /// To the widget that has the focus.
    void press(QKeyCombination keys);
    void type(const QString &text);
    /// One of the window's commands, by its id.
    void trigger(const QString &id);
    /// Filters the tree and moves to the first match.
    void find(const QString &query);
    /// Clicks the first row with this text in a tree or a list.
    void clickRow(const QString &viewName, const QString &text,
                  Qt::KeyboardModifiers modifiers = {});
    /// Clicks a cell of the inspector and types over its text.
    void typeInto(const QString &row, const QString &text);

    /// The visible widget with this object name or accessible name.
    template <class Widget = QWidget>
    Widget &widget(const QString &name, QWidget *within = nullptr)
    {
        for (Widget *child : (within != nullptr ? within : &window)->findChildren<Widget *>()) {
            if (child->isVisible() &&
                (child->objectName() == name || child->accessibleName() == name))
                return *child;
        }
        throw std::runtime_error("no widget is named " + name.toStdString());
    }
    /// All that the labels below a widget show.
    static QString textOf(const QWidget &parent);
    /// The rows of a tree or a list, with their details.
    QStringList rowsOf(const QString &viewName);

    /// Queues what to do with the next dialog. One that is not expected is dismissed and fails the
    /// test.
    void onDialog(DialogHandler handler) { m_handlers.push_back(std::move(handler)); }
    /// For all dialogs that no handler is queued for.
    void onOtherDialogs(DialogHandler handler) { m_otherHandler = std::move(handler); }
    void answer(const QString &question, const QString &button);
    void chooseFile(const std::string &name);
    bool hasMetAllDialogs() const { return m_handlers.empty(); }
    void forgetDialogs() { m_handlers.clear(); }
    static void clickButton(QWidget &parent, const QString &text);
    /// The same, and waits for the dialog to finish its work and close.
    static void finishWith(QDialog &dialog, const QString &button);

private:
    void handleDialog();

    std::deque<DialogHandler> m_handlers;
    DialogHandler m_otherHandler;
    QTimer m_dialogTimer;
    int m_handledCount = 0;
};

} // namespace smith::test
