// Gives each of the window's commands in turn, and times how long it takes and how long the window
// does not answer meanwhile.
#include "tests/bench/figures.h"
#include "ui/jobs/job.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"
#include "ui/window/screenshot.h"

#include <QApplication>
#include <QDialog>
#include <QElapsedTimer>
#include <QMenu>
#include <QMenuBar>
#include <QSettings>
#include <QTimer>

namespace smith {
namespace {

void collectCommands(const QWidget &menu, QList<QAction *> &commands)
{
    // These leave the model, or write to it.
    static const QStringList skipped{"close", "openSample", "quit", "save"};
    for (QAction *action : menu.actions()) {
        if (action->menu() != nullptr)
            collectCommands(*action->menu(), commands);
        else if (!action->objectName().isEmpty() && !skipped.contains(action->objectName()))
            commands.append(action);
    }
}

// A dialog is left open until its preview is there. Returns the longest pause, in seconds.
double longestPauseOf(QAction &command, MainWindow &window)
{
    constexpr int typingPause = 250;
    QElapsedTimer sinceBeat;
    QElapsedTimer sinceStart;
    qint64 longest = 0;
    QTimer heart;
    QObject::connect(&heart, &QTimer::timeout, [&] {
        longest = std::max(longest, sinceBeat.restart());
        auto *dialog = qobject_cast<QDialog *>(QApplication::activeModalWidget());
        if (dialog != nullptr && sinceStart.hasExpired(longest + typingPause) &&
            std::ranges::none_of(dialog->findChildren<Job *>(), &Job::isRunning))
            dialog->reject();
    });
    heart.start(2);
    sinceBeat.start();
    sinceStart.start();
    command.trigger();
    waitUntilSettled(window);
    return static_cast<double>(std::max(longest, sinceBeat.elapsed())) / 1e3;
}

} // namespace

void measureCommands(const OpenedModel &opened, Figures &figures)
{
    startApplication();
    QSettings settings(QString(), QSettings::IniFormat);
    MainWindow window(settings);
    window.resize(1280, 720);
    window.show();
    Document &document = window.addDocument(opened).document();
    waitUntilSettled(window);
    QList<QAction *> commands;
    collectCommands(*window.menuBar(), commands);
    for (QAction *command : std::as_const(commands)) {
        document.moveTo(0);
        const auto &nodes = document.model()->graph->nodes;
        document.select(Selection::ofNodes({nodes[nodes.size() / 2]->id}));
        waitUntilSettled(window);
        if (!command->isEnabled())
            continue;
        const std::string id = command->objectName().toStdString();
        figures["time of " + id] =
            secondsOf([&] { figures["pause of " + id] = longestPauseOf(*command, window); });
    }
}

} // namespace smith
