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

void measureUndoMemory(DocumentPage &page, Figures &figures)
{
    constexpr int steps = 24;
    double before = 0;
    // The first edits fill the cache of analyses, whose size is fixed.
    for (int step = -8; step < steps; ++step) {
        before = step == 0 ? residentMebibytes() : before;
        Edit edit;
        *edit.mutable_set_parameters()->mutable_target() =
            selectionOf(*page.document().model(), std::array{NodePath{{}, 1}});
        auto &assignment = *edit.mutable_set_parameters()->add_assignment();
        assignment.set_name("words");
        assignment.set_value(joined(std::views::iota(step, step + 250'000), ", ",
                                    [](int word) { return formatted("w{}", word); }));
        std::ignore = page.document().submit(edit);
        waitUntilSettled(page);
    }
    figures["undo_mib"] = (residentMebibytes() - before) / steps;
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
    measureUndoMemory(page, figures);

    for (int tab = 1; tab < 10; ++tab)
        window.addDocument(opened);
    waitUntilSettled(window);
    figures["a change of theme, 10 tabs"] = secondsOnScreen([] { applyTheme(ThemeChoice::Dark); });
}

} // namespace smith
