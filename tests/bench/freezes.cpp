// How long the window does not answer, on a model that has too much of everything.
#include "core/base/text.h"
#include "core/transform/framework/node_selection.h"
#include "tests/bench/figures.h"
#include "ui/inspector/inspector.h"
#include "ui/theme/theme.h"
#include "ui/widgets/commands.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"
#include "ui/window/screenshot.h"

#include <QApplication>
#include <QDialog>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QSettings>
#include <QTimer>

namespace smith {
namespace {

// With the painting that it causes.
double secondsOnScreen(const std::function<void()> &action)
{
    return secondsOf([&] {
        action();
        QApplication::processEvents();
    });
}

void sendKey(QWidget *widget, int key, const QString &text = {})
{
    QKeyEvent press(QEvent::KeyPress, key, Qt::NoModifier, text);
    QApplication::sendEvent(widget, &press);
}

// Until the dialog is on screen. `inside` then runs in it, before it is closed.
double secondsToOpen(const std::function<void()> &open,
                     const std::function<void(QDialog &)> &inside = {})
{
    const auto start = std::chrono::steady_clock::now();
    double seconds = 0;
    QTimer::singleShot(0, [&] {
        QApplication::processEvents();
        seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        auto *dialog = qobject_cast<QDialog *>(QApplication::activeModalWidget());
        if (inside)
            inside(*dialog);
        dialog->done(QDialog::Rejected);
    });
    open();
    return seconds;
}

void measureLargeEditor(DocumentPage &page, const QString &row, const std::string &label,
                        Figures &figures)
{
    page.inspector().focusEditor(row);
    QAction *expand = page.inspector().findChild<QWidget *>(row)->findChild<QAction *>("expand");
    figures["F4 on " + label] =
        secondsToOpen([&] { expand->trigger(); },
                      [&](QDialog &dialog) {
                          figures["a key in " + label] = secondsOnScreen([&] {
                              sendKey(dialog.findChild<QPlainTextEdit *>(), Qt::Key_1, "1");
                          });
                      });
}

} // namespace

void measureFreezes(const OpenedModel &opened, Figures &figures)
{
    startApplication();
    QSettings settings(QString(), QSettings::IniFormat);
    MainWindow window(settings);
    window.resize(1280, 720);
    window.show();
    DocumentPage &page = window.addDocument(opened);
    const auto select = [&](const Selection &selection) {
        const double seconds = secondsOnScreen([&] { page.document().select(selection); });
        waitUntilSettled(window);
        return seconds;
    };
    waitUntilSettled(window);

    measureLargeEditor(page, "tokenizer", "4 MB of metadata", figures);
    figures["Run > Inputs, 1,000 inputs"] =
        secondsToOpen([&] { triggerCommand(page, "runInputs"); });
    select(Selection::ofNodes({opened.model->graph->nodes[0]->id}));
    measureLargeEditor(page, "floats", "500,000 floats", figures);
    figures["selecting a model with 500 metadata keys"] = select({});

    for (int tab = 1; tab < 10; ++tab)
        window.addDocument(opened);
    waitUntilSettled(window);
    figures["a change of theme, 10 tabs"] = secondsOnScreen([] { applyTheme(ThemeChoice::Dark); });
}

} // namespace smith
