// Has ONNX Runtime load and run many small models, in one process and under the caps of the worker.
#pragma once

#include "core/base/process/child_process.h"
#include "proto/runner.pb.h"

namespace smith {

class TrialRunner
{
public:
    TrialRunner(ProcessLimits limits, const Progress &progress);

    /// Starts the process ahead of its work, since loading the runtime takes a while.
    void warmUp();
    /// Gives a result for each trial. A trial that crashes the runtime does not spoil the others.
    Result<std::vector<proto::TrialResult>> run(std::vector<proto::Trial> trials);

private:
    ProcessLimits m_limits;
    const Progress &m_progress;
    std::optional<ChildProcess> m_process;
};

} // namespace smith
