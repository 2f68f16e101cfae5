// The one way to work in the background: on a snapshot, with progress and a stop token. The latest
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

    /// Calls `work(const Progress &)` on another thread, then `done(result)` on this one.
    template <class Work, class Done>
    void start(Work work, Done done)
    {
        run([work = std::move(work), done = std::move(done)](const Progress &progress) {
            auto result = std::make_shared<decltype(work(progress))>(work(progress));
            return std::function<void()>([done, result] { done(std::move(*result)); });
        });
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
    void run(std::function<std::function<void()>(const Progress &)> work);

    std::uint64_t m_latest = 0;
    std::atomic<double> m_fraction = 0;
    std::map<std::uint64_t, std::jthread> m_threads;
};

} // namespace smith
