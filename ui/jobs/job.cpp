#include "ui/jobs/job.h"

namespace smith {

Job::~Job()
{
    cancel();
    m_threads.clear();
}

void Job::cancel()
{
    for (auto &[number, thread] : m_threads)
        thread.request_stop();
}

void Job::abandon()
{
    cancel();
    const bool wasRunning = isRunning();
    ++m_latest;
    if (wasRunning)
        Q_EMIT runningChanged(false);
}

void Job::run(std::function<std::function<void()>(const Progress &)> work)
{
    cancel();
    m_fraction = 0;
    const std::uint64_t number = ++m_latest;
    m_threads[number] = std::jthread([this, number, work = std::move(work)](std::stop_token stop) {
        const auto deliver = work({std::move(stop), [this](double done) { m_fraction = done; }});
        const auto finish = [this, number, deliver] {
            m_threads.erase(number);
            if (number != m_latest)
                return;
            Q_EMIT runningChanged(false);
            deliver(); // last, since it may destroy this job
        };
        QMetaObject::invokeMethod(this, finish, Qt::QueuedConnection);
    });
    Q_EMIT runningChanged(true);
}

} // namespace smith
