#include "app/gui.h"

#include "ui/theme/theme.h"
#include "ui/window/main_window.h"

#include "core/system/process.h"
#include "ui/widgets/plain_text.h"
#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <clocale>

namespace smith {

namespace {

// The archive's libraries would look for their data where they were built.
void useBundledData()
{
    const Path fonts = programFolder().parent_path() / "share/onnxsmith/fonts.conf";
    if (!stampOf(fonts))
        return;
    // Without a place for its index, fontconfig complains of every folder.
    if (!QFileInfo(qEnvironmentVariable("XDG_CACHE_HOME", qEnvironmentVariable("HOME")))
             .isWritable()) {
        static const QTemporaryDir cache;
        qputenv("XDG_CACHE_HOME", QFile::encodeName(cache.path()));
    }
    qputenv("FONTCONFIG_FILE", fonts.string());
    for (const auto &[name, folder] : {std::pair{"XKB_CONFIG_ROOT", "/usr/share/X11/xkb"},
                                       {"XLOCALEDIR", "/usr/share/X11/locale"}}) {
        if (qEnvironmentVariableIsEmpty(name))
            qputenv(name, folder);
    }
}

} // namespace

std::unique_ptr<QApplication> makeApplication(Display display)
{
    useBundledData();
    // Qt would make the same choice, with a warning of four lines.
    if (const char *locale = std::setlocale(LC_CTYPE, "");
        locale == nullptr || std::string_view(locale) == "C")
        qputenv("LC_ALL", "C.UTF-8");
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
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        return fail(ErrorCode::Usage, "there is no display for the window; the commands of "
                                      "onnxsmith --help work without one");
    }
    const auto application = makeApplication(Display::Desktop);
    QSettings settings;
    MainWindow window(settings);
    window.show();
    window.enableRecovery(
        toPath(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) /
        "onnxsmith" / "recovery");
    for (const std::string &model : models)
        window.open(model);
    QApplication::exec();
    return ExitStatus::Done;
}

} // namespace smith
