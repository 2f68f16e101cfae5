#include "ui/jobs/job.h"

#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>

namespace smith {
namespace {

// This may be called on any thread.
void reportException(const std::exception &error)
{
    const QString cause = dynamic_cast<const std::bad_alloc *>(&error) != nullptr
                              ? "There was not enough memory."
                              : asSentence(error.what());
    const auto show = [cause] {
        tell(QApplication::activeWindow(), "Work in the background has failed",
             cause + " Your model and your edits are as they were.");
    };
    QMetaObject::invokeMethod(qApp, show, Qt::QueuedConnection);
}

} // namespace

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

void Job::run(std::function<Delivery(const Progress &)> work, Delivery afterException)
{
    cancel();
    m_fraction = 0;
    const std::uint64_t number = ++m_latest;
    m_threads[number] =
        std::jthread([this, number, work = std::move(work),
                      deliver = std::move(afterException)](std::stop_token stop) mutable {
            try {
                deliver = work({std::move(stop), [this](double done) { m_fraction = done; }});
            } catch (const std::exception &error) {
                reportException(error);
            }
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
