// The files that were opened or saved last, newest first, kept in the settings.
#pragma once

#include <QStringList>

class QSettings;

namespace smith {

/// Files that no longer exist are left out.
QStringList recentFiles(const QSettings &settings);
void addRecentFile(QSettings &settings, const QString &path);
void clearRecentFiles(QSettings &settings);

} // namespace smith
