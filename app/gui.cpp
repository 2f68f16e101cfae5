#include "app/gui.h"

#include "core/base/system/desktop.h"
#include "core/io/text/text_format.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/diagnostics.h"
#include "ui/window/main_window.h"
#include "ui/window/model_reading.h"

#include <QSettings>
#include <QStandardPaths>

#include <clocale>

namespace smith {

std::unique_ptr<QApplication> makeApplication(Display display)
{
    useBundledData();
    useUtf8Locale();
    if (display == Display::None) {
        // Pictures must not depend on the desktop that they happen to be taken on.
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qunsetenv("QT_QPA_PLATFORMTHEME");
    }
    // QApplication keeps referring to these.
    static int argumentCount = 1;
    static std::string name = "onnxsmith";
    static std::array<char *, 2> arguments{name.data(), nullptr};
    auto application = std::make_unique<QApplication>(argumentCount, arguments.data());
    // Qt has just taken over the user's locale, in which libonnx would read 0.5 as 0.
    std::ignore = std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("onnxsmith");
    QApplication::setDesktopFileName("onnxsmith");
    QApplication::setApplicationVersion(ONNXSMITH_VERSION);
    installLook(*application);
    return application;
}

Result<ExitStatus> runWindow(const std::vector<std::string> &models)
{
    if (!hasDisplay()) {
        return fail(ErrorCode::Usage, "there is no display for the window; the commands of "
                                      "onnxsmith --help work without one");
    }
    // Qt takes as long to start as most models take to read. The locale is set meanwhile, which
    // only the parser of text would notice.
    std::shared_ptr<ModelReading> first;
    if (!models.empty() && !textFormatOf(models.front()))
        first = std::make_shared<ModelReading>(models.front());
    const auto application = makeApplication(Display::Desktop);
    const Path data =
        toPath(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) / "onnxsmith";
    keepLogIn(data / "log.txt");
    QSettings settings;
    MainWindow window(settings);
    window.show();
    window.enableRecovery(data / "recovery");
    for (const std::string &model : models)
        window.open(first ? std::exchange(first, nullptr) : std::make_shared<ModelReading>(model));
    QApplication::exec();
    return ExitStatus::Done;
}

} // namespace smith
