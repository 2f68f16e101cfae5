#include "core/analysis/trials/trial_runner.h"

#include "core/base/process/runner_protocol.h"
#include "core/base/text.h"

#include <numeric>

namespace smith {

TrialRunner::TrialRunner(ProcessLimits limits, const Progress &progress)
    : m_limits(std::move(limits)), m_progress(progress)
{
    m_limits.program = runnerProgram();
}

void TrialRunner::warmUp()
{
    if (!m_process)
        m_process.emplace(m_limits, m_progress);
}

Result<std::vector<proto::TrialResult>> TrialRunner::run(std::vector<proto::Trial> trials)
{
    constexpr int mostCrashes = 8;
    std::vector<proto::TrialResult> results(trials.size());
    std::vector<std::size_t> pending(trials.size());
    std::ranges::iota(pending, 0);
    proto::RunRequest request;
    for (proto::Trial &trial : trials)
        *request.add_trial() = std::move(trial);
    for (int crashes = 0; !pending.empty(); ++crashes) {
        warmUp();
        m_process->send(framedRequest(request));
        proto::TrialReply reply;
        const auto received = m_process->receive(reply);
        m_process.reset();
        TRY(m_progress.advance(0, 0));
        if (received) {
            for (auto &&[place, result] : std::views::zip(pending, *reply.mutable_result()))
                results[place] = std::move(result);
            break;
        }
        const RecordId culprit = received.error().node;
        if (culprit == 0 || culprit > pending.size() || crashes == mostCrashes)
            return fail(ErrorCode::Refused, "ONNX Runtime {}", received.error().cause);
        results[pending[culprit - 1]].set_has_crashed(true);
        pending.erase(pending.begin() + culprit - 1);
        request.mutable_trial()->DeleteSubrange(static_cast<int>(culprit) - 1, 1);
    }
    return results;
}

} // namespace smith
