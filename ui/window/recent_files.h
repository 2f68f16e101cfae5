// The files that were opened or saved last, newest first, kept in the settings.
#pragma once

#include <QStringList>

class QSettings;

namespace smith {

/// Those that still exist.
QStringList recentFiles(const QSettings &settings);
void addRecentFile(QSettings &settings, const QString &path);
void clearRecentFiles(QSettings &settings);

} // namespace smith
