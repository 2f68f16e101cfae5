#include "core/worker/worker_process.h"

#include "core/base/text.h"
#include "core/system/process.h"

#include <QFile>

#include <cstring>

namespace smith {
namespace {

constexpr int cancelCheckMilliseconds = 20;

} // namespace

WorkerProcess::WorkerProcess(const WorkerLimits &limits, const Progress &progress,
                             const QStringList &task, const Path &outputFile)
    : m_limits(limits), m_progress(progress), m_deadline(limits.time)
{
    const Path program =
        limits.program.empty() ? programFolder() / "onnxsmith-worker" : limits.program;
    if (!outputFile.empty())
        m_process.setStandardOutputFile(QFile::decodeName(outputFile.c_str()));
    m_process.start(QFile::decodeName(program.c_str()),
                    QStringList(QString::number(limits.mebibytes)) + task);
    m_process.waitForStarted();
}

WorkerProcess::~WorkerProcess()
{
    m_process.kill();
    m_process.waitForFinished();
}

bool WorkerProcess::isWorthWaitingFor() const
{
    return m_process.state() != QProcess::NotRunning && !m_deadline.hasExpired() &&
           !m_progress.stop.stop_requested();
}

void WorkerProcess::write(std::string_view part)
{
    const auto isListening = [this] {
        return isWorthWaitingFor() && m_process.error() != QProcess::WriteError;
    };
    if (isListening())
        m_process.write(part.data(), std::ssize(part));
    while (m_process.bytesToWrite() > 0 && isListening())
        m_process.waitForBytesWritten(cancelCheckMilliseconds);
}

void WorkerProcess::send(std::string_view request)
{
    write(request);
    m_process.closeWriteChannel();
}

std::expected<void, WorkerFailure> WorkerProcess::waitForEnd()
{
    const auto failure = [](std::string cause, RecordId node = 0) {
        return std::unexpected(WorkerFailure{std::move(cause), node});
    };
    if (m_process.error() == QProcess::FailedToStart)
        return failure("could not be started from " + printable(m_process.program().toStdString()));
    while (isWorthWaitingFor())
        m_process.waitForFinished(cancelCheckMilliseconds);
    if (m_process.state() != QProcess::NotRunning)
        return failure(std::format("was stopped after {:g} s",
                                   std::chrono::duration<double>(m_limits.time).count()));
    if (m_process.exitStatus() == QProcess::CrashExit)
        return failure("was killed or crashed");
    if (m_process.exitCode() == outOfMemoryStatus)
        return failure(
            std::format("needed more than {} of memory", byteSize(m_limits.mebibytes << 20U)));

    if (m_process.exitCode() == noRoomStatus)
        return failure("found no room for its results in the folder for temporary files");
    if (m_process.exitCode() == 0)
        return {};
    RecordId node = 0;
    if (const QByteArray trace = m_process.readAllStandardError();
        m_process.exitCode() > 128 && trace.size() >= 4)
        std::memcpy(&node, trace.last(sizeof node).constData(), sizeof node);
    return failure("crashed", node);
}

std::expected<void, WorkerFailure> WorkerProcess::receive(google::protobuf::MessageLite &reply)
{
    if (auto ended = waitForEnd(); !ended)
        return ended;
    const QByteArray output = m_process.readAllStandardOutput();
    if (!reply.ParseFromString({output.constData(), static_cast<std::size_t>(output.size())}))
        return std::unexpected(WorkerFailure{"crashed"});
    return {};
}

} // namespace smith
