#include "core/base/system/desktop.h"

#include "core/base/system/process.h"

#include <QFileInfo>
#include <QTemporaryDir>

#include <clocale>

namespace smith {

bool hasDisplay()
{
    return !std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                qEnvironmentVariableIsEmpty);
}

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
    qputenv("FONTCONFIG_FILE", pathToText(fonts));
    for (const auto &[name, folder] : {std::pair{"XKB_CONFIG_ROOT", "/usr/share/X11/xkb"},
                                       {"XLOCALEDIR", "/usr/share/X11/locale"}}) {
        if (qEnvironmentVariableIsEmpty(name))
            qputenv(name, folder);
    }
}

void useUtf8Locale()
{
    if (const char *locale = std::setlocale(LC_CTYPE, "");
        locale == nullptr || std::string_view(locale) == "C")
        qputenv("LC_ALL", "C.UTF-8");
}

} // namespace smith
