#include "ui/window/screenshot.h"

#include "core/analysis/query/query.h"
#include "ui/widgets/commands.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QSettings>
#include <QTemporaryDir>

namespace smith {

void waitUntilSettled(QWidget &window)
{
    // A layout change can post another, so it takes a few quiet rounds.
    for (int quietRounds = 0; quietRounds < 4;) {
        const bool isBusy = std::ranges::any_of(window.findChildren<Job *>(), &Job::isRunning);
        QApplication::processEvents(isBusy ? QEventLoop::WaitForMoreEvents : QEventLoop::AllEvents);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        quietRounds = isBusy ? 0 : quietRounds + 1;
    }
}

Result<std::string> takeScreenshot(const OpenedModel &opened, const ScreenshotRequest &request)
{
    const QTemporaryDir folder;
    QSettings settings(folder.filePath("settings.ini"), QSettings::IniFormat);
    settings.setValue("theme", request.theme == ThemeChoice::Dark ? "themeDark" : "themeLight");
    MainWindow window(settings);
    window.setFixedSize(request.size);
    window.show();
    DocumentPage &page = window.addDocument(opened);
    waitUntilSettled(window);
    page.document().setSizes(request.sizes);
    Result<> outcome;
    for (const Edit &edit : request.edits) {
        TRY(page.document().submit(
            {.edit = edit, .onFailure = [&](const Error &error) { outcome = Failure(error); }}));
        waitUntilSettled(window);
        TRY(outcome);
    }
    std::vector<RecordId> ids;
    if (!request.selectedNodes.empty()) {
        TRY_ASSIGN(const auto paths, selectNodes(*page.document().model(), request.selectedNodes));
        for (const NodePath &path : paths)
            ids.push_back(nodeAt(*page.document().model(), path).id);
    }
    page.document().select(Selection::ofNodes(ids));
    if (!request.command.isEmpty())
        triggerCommand(page, request.command);
    waitUntilSettled(window);
    if (!request.tab.isEmpty())
        TRY(page.showPanel(request.tab));
    if (request.tab.compare("table", Qt::CaseInsensitive) == 0)
        Q_EMIT page.document().tabRequested("Table");
    waitUntilSettled(window);
    QBuffer buffer;
    // A command that opens a dialog gives a picture of that.
    QWidget *dialog = QApplication::activeModalWidget();
    (dialog != nullptr ? dialog : &window)->grab().save(&buffer, "PNG");
    return buffer.data().toStdString();
}

} // namespace smith
