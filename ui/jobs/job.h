// How the window works in the background: on a snapshot, with progress and a stop token. The latest
// request wins, and the results of earlier ones are dropped.
#pragma once

#include "core/base/progress.h"

#include <QObject>

#include <atomic>
#include <map>
#include <thread>

namespace smith {

class Job : public QObject
{
    Q_OBJECT

public:
    explicit Job(QObject *parent = nullptr) : QObject(parent) {}
    /// Stops all work and waits for it.
    ~Job() override;

    /// Calls `work(const Progress &)` on another thread, then `done(result)` on this one. If the
    /// work throws, the user is told so, and `done` sees a cancelled Result or is not called.
    template <class Work, class Done>
    void start(Work work, const Done &done)
    {
        using Outcome = std::invoke_result_t<Work &, const Progress &>;
        const auto delivery = [done](Outcome outcome) -> Delivery {
            return [done, held = std::make_shared<Outcome>(std::move(outcome))] {
                done(std::move(*held));
            };
        };
        Delivery afterException = [] {};
        if constexpr (requires { typename Outcome::error_type; })
            afterException = delivery(fail(ErrorCode::Cancelled, "cancelled"));
        run([work = std::move(work),
             delivery](const Progress &progress) { return delivery(work(progress)); },
            std::move(afterException));
    }

    /// Asks the work to stop. It still reports, since it may have been too far along to stop.
    void cancel();
    /// Asks it to stop, and drops its result.
    void abandon();
    bool isRunning() const { return m_threads.contains(m_latest); }
    double fraction() const { return m_fraction; }

Q_SIGNALS:
    void runningChanged(bool isRunning);

private:
    using Delivery = std::function<void()>;

    void run(std::function<Delivery(const Progress &)> work, Delivery afterException);

    std::uint64_t m_latest = 0;
    std::atomic<double> m_fraction = 0;
    std::map<std::uint64_t, std::jthread> m_threads;
};

} // namespace smith
