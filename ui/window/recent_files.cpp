#include "ui/window/recent_files.h"

#include <QFileInfo>
#include <QSettings>

namespace smith {
namespace {

constexpr const char *recentFilesKey = "recentFiles";

} // namespace

QStringList recentFiles(const QSettings &settings)
{
    QStringList paths = settings.value(recentFilesKey).toStringList();
    paths.removeIf([](const QString &path) { return !QFileInfo::exists(path); });
    return paths;
}

void addRecentFile(QSettings &settings, const QString &path)
{
    const QString absolute = QFileInfo(path).absoluteFilePath();
    QStringList paths = settings.value(recentFilesKey).toStringList();
    paths.removeAll(absolute);
    paths.prepend(absolute);
    settings.setValue(recentFilesKey, paths.mid(0, 10));
}

void clearRecentFiles(QSettings &settings)
{
    settings.remove(recentFilesKey);
}

} // namespace smith
