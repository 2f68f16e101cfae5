#include "tests/support/program.h"

#include <QCoreApplication>

namespace smith::test {

std::unique_ptr<QProcess> startProgram(const Folder &folder, const QStringList &arguments,
                                       const std::function<void()> &prepare)
{
    auto process = std::make_unique<QProcess>();
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char *name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    process->setProcessEnvironment(environment);
    process->setWorkingDirectory(QString::fromStdString((folder / "").string()));
    process->setChildProcessModifier(prepare);
    process->start(QCoreApplication::applicationDirPath() + "/onnxsmith", arguments);
    if (!process->waitForStarted())
        throw std::runtime_error("the program does not start");
    return process;
}

Outcome runProgram(const Folder &folder, const QStringList &arguments,
                   const std::function<void()> &prepare)
{
    const auto process = startProgram(folder, arguments, prepare);
    if (!process->waitForFinished(120'000) || process->exitStatus() != QProcess::NormalExit)
        throw std::runtime_error("the program hung or crashed");
    return {process->exitCode(), process->readAllStandardOutput().toStdString(),
            process->readAllStandardError().toStdString()};
}

} // namespace smith::test
