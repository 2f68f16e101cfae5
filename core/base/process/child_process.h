// Runs onnxsmith-worker or onnxsmith-runner. It blocks, so it belongs on a job's thread or in a
// command.
#pragma once

#include "core/base/progress.h"
#include "core/base/system/path_text.h"

#include <QDeadlineTimer>
#include <QProcess>

#include <google/protobuf/message_lite.h>

namespace smith {

struct ProcessLimits
{
    std::chrono::milliseconds time = std::chrono::seconds(60);
    std::uint64_t mebibytes = 4096;
    Path program; // empty for the one beside this program
};

struct ProcessFailure
{
    std::string cause;      // "crashed", "ran out of memory", ...
    std::uint32_t node = 0; // the id of the node that it crashed at, if known
};

class ChildProcess
{
public:
    /// Starts it at once, so that it gets ready while the request is made.
    ChildProcess(const ProcessLimits &limits, const Progress &progress,
                 const Path &outputFile = {});
    ChildProcess(const ChildProcess &) = delete;
    ChildProcess &operator=(const ChildProcess &) = delete;
    ~ChildProcess();

    void write(std::string_view part);
    /// The whole request, or its last part.
    void send(std::string_view request);
    std::expected<void, ProcessFailure> waitForEnd();
    /// Waits for the reply. It also fails if the work was cancelled.
    std::expected<void, ProcessFailure> receive(google::protobuf::MessageLite &reply);

private:
    bool isWorthWaitingFor() const;

    const ProcessLimits &m_limits;
    const Progress &m_progress;
    QDeadlineTimer m_deadline;
    QProcess m_process;
};

} // namespace smith
