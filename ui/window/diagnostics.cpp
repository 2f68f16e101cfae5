#include "ui/window/diagnostics.h"

#include "core/base/log.h"
#include "core/model/operators/operator_schema.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QDateTime>
#include <QFile>
#include <QScreen>
#include <QThread>

#include <mutex>

namespace smith {
namespace {

struct LogFile
{
    std::recursive_mutex mutex; // since Qt may warn while an entry is written
    QString path;
    QtMessageHandler formerHandler = nullptr;

    QString olderPath() const { return path + ".old"; }
};

LogFile &logFile()
{
    static LogFile log;
    return log;
}

// Qt's own warnings may quote a model's text, so they stay out of the file.
void writeLogEntry(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    constexpr qint64 largestLog = 256 << 10;
    constexpr QLatin1StringView prefix("onnxsmith.");
    LogFile &log = logFile();
    const QLatin1StringView category(context.category);
    const std::scoped_lock turn(log.mutex);
    if (!category.startsWith(prefix))
        return log.formerHandler(type, context, message);
    // It is opened for each entry, since several windows may share it.
    QFile file(log.path);
    if (!file.open(QFile::Append, QFile::ReadOwner | QFile::WriteOwner))
        return;
    file.write(QString("%1 %2: %3\n")
                   .arg(QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs),
                        category.sliced(prefix.size()), message)
                   .toUtf8());
    if (file.size() > largestLog) {
        QFile::remove(log.olderPath());
        file.rename(log.olderPath());
    }
}

QStringList latestLogEntries()
{
    constexpr qsizetype mostEntries = 200;
    LogFile &log = logFile();
    const std::scoped_lock turn(log.mutex);
    QStringList entries;
    for (const QString &path : {log.olderPath(), log.path}) {
        if (QFile file(path); !log.path.isEmpty() && file.open(QFile::ReadOnly))
            entries += QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts);
    }
    return entries.last(std::min(entries.size(), mostEntries));
}

} // namespace

void keepLogIn(const Path &file)
{
    LogFile &log = logFile();
    {
        const std::scoped_lock turn(log.mutex);
        log.path = pathText(file);
        if (log.formerHandler == nullptr)
            log.formerHandler = qInstallMessageHandler(writeLogEntry);
    }
    QLoggingCategory::setFilterRules(file.empty() ? "" : "onnxsmith.*.info=true");
    std::error_code ignored;
    create_directories(file.parent_path(), ignored);
    qCInfo(windowLog).noquote() << "start of" << QApplication::applicationVersion();
}

QString diagnosticsText()
{
    const QScreen &screen = *QApplication::primaryScreen();
    const QStringList facts{QString("Onnxsmith %1, Qt %2, opsets up to %3")
                                .arg(QApplication::applicationVersion(), qVersion())
                                .arg(newestOpset()),
                            QString("%1, kernel %2, %3, %4 threads")
                                .arg(QSysInfo::prettyProductName(), QSysInfo::kernelVersion(),
                                     QSysInfo::currentCpuArchitecture())
                                .arg(QThread::idealThreadCount()),
                            QString("Display %1, %2 × %3 at scale %4")
                                .arg(QApplication::platformName())
                                .arg(screen.size().width())
                                .arg(screen.size().height())
                                .arg(screen.devicePixelRatio())};
    return facts.join('\n') + "\n\n" + latestLogEntries().join('\n') + "\n";
}

} // namespace smith
