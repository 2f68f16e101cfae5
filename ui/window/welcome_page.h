// What the window shows while no model is open.
#pragma once

#include <QFrame>

class QLabel;
class QListWidget;

namespace smith {

class WelcomePage : public QFrame
{
    Q_OBJECT

public:
    WelcomePage();

    void showRecentFiles(const QStringList &paths);

Q_SIGNALS:
    void browseRequested();
    void sampleRequested();
    void fileRequested(const QString &path);

private:
    QLabel *m_recentTitle;
    QListWidget *m_recent;
};

} // namespace smith
