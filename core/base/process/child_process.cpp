#include "core/base/process/child_process.h"

#include "core/base/log.h"
#include "core/base/system/process.h"
#include "core/base/text.h"

#include <QFile>

#include <google/protobuf/io/coded_stream.h>

namespace smith {
namespace {

constexpr int cancelCheckMilliseconds = 20;

// Nothing until as many bytes have come as the size before them says.
std::optional<std::string_view> wholeMessageIn(std::string_view output)
{
    google::protobuf::io::CodedInputStream stream(
        reinterpret_cast<const std::uint8_t *>(output.data()), static_cast<int>(output.size()));
    std::uint32_t size = 0;
    if (!stream.ReadVarint32(&size))
        return std::nullopt;
    output.remove_prefix(static_cast<std::size_t>(stream.CurrentPosition()));
    return output.size() == size ? std::optional(output) : std::nullopt;
}

} // namespace

ChildProcess::ChildProcess(const ProcessLimits &limits, const Progress &progress,
                           const Path &outputFile)
    : m_limits(limits), m_progress(progress), m_deadline(limits.time)
{
    const Path program =
        limits.program.empty() ? programFolder() / "onnxsmith-worker" : limits.program;
    if (!outputFile.empty())
        m_process.setStandardOutputFile(QFile::decodeName(outputFile.c_str()));
    m_process.start(QFile::decodeName(program.c_str()), {QString::number(limits.mebibytes)});
    m_process.waitForStarted();
}

ChildProcess::~ChildProcess()
{
    m_process.kill();
    m_process.waitForFinished();
}

bool ChildProcess::isWorthWaitingFor() const
{
    return m_process.state() != QProcess::NotRunning && !m_deadline.hasExpired() &&
           !m_progress.stop.stop_requested();
}

void ChildProcess::write(std::string_view part)
{
    const auto isListening = [this] {
        return isWorthWaitingFor() && m_process.error() != QProcess::WriteError;
    };
    if (isListening())
        m_process.write(part.data(), std::ssize(part));
    while (m_process.bytesToWrite() > 0 && isListening())
        m_process.waitForBytesWritten(cancelCheckMilliseconds);
}

void ChildProcess::send(std::string_view request)
{
    write(request);
    m_process.closeWriteChannel();
}

std::expected<void, ProcessFailure> ChildProcess::waitForEnd()
{
    const auto failure = [this](std::string cause, std::uint32_t node = 0) {
        if (!m_progress.stop.stop_requested())
            qCInfo(processesLog) << (m_limits.program.empty() ? "worker" : "runner")
                                 << "failed:" << m_process.state() << m_process.error()
                                 << "exit code" << m_process.exitCode();
        return std::unexpected(ProcessFailure{std::move(cause), node});
    };
    if (m_process.error() == QProcess::FailedToStart)
        return failure("could not be started from " + printable(m_process.program().toStdString()));
    while (isWorthWaitingFor())
        m_process.waitForFinished(cancelCheckMilliseconds);
    if (m_process.state() != QProcess::NotRunning)
        return failure(formatted("was stopped after {:g} s",
                                 std::chrono::duration<double>(m_limits.time).count()));
    if (m_process.exitStatus() == QProcess::CrashExit)
        return failure("was killed or crashed");
    if (m_process.exitCode() == outOfMemoryStatus)
        return failure(
            formatted("needed more than {} of memory", byteSize(m_limits.mebibytes << 20U)));

    if (m_process.exitCode() == noRoomStatus)
        return failure("found no room for its results in the folder for temporary files");
    if (m_process.exitCode() == 0)
        return {};
    const QByteArray trace = m_process.readAllStandardError();
    const qsizetype mark = trace.lastIndexOf(crashMark);
    return failure("crashed",
                   mark < 0 ? 0 : trace.sliced(mark + std::ssize(crashMark)).trimmed().toUInt());
}

std::expected<void, ProcessFailure> ChildProcess::receive(google::protobuf::MessageLite &reply)
{
    // A whole reply is enough, so the client does not wait for the worker to free its memory.
    std::string output;
    for (bool isRunning = true; isRunning;) {
        isRunning = isWorthWaitingFor();
        if (isRunning && m_process.bytesAvailable() == 0)
            m_process.waitForReadyRead(cancelCheckMilliseconds);
        output += m_process.readAllStandardOutput().toStdString();
        if (const auto message = wholeMessageIn(output); message && reply.ParseFromString(*message))
            return {};
    }
    if (auto ended = waitForEnd(); !ended)
        return ended;
    return std::unexpected(ProcessFailure{"crashed"});
}

} // namespace smith
