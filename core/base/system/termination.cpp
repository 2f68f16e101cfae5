#include "core/base/system/termination.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <tuple>

namespace smith {
namespace {

std::mutex deferralMutex;
int deferralCount = 0;
std::atomic<int> deferredSignal = 0;

extern "C" void deferSignal(int signal)
{
    deferredSignal = signal;
}

// A signal that is ignored, as under nohup, or that has another handler is left alone.
void exchangeHandlers(void (*expected)(int), void (*wanted)(int))
{
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action{};
        if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != expected)
            continue;
        action.sa_handler = wanted;
        action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
        ::sigaction(signal, &action, nullptr);
    }
}

} // namespace

DeferredTermination::DeferredTermination()
{
    const std::scoped_lock lock(deferralMutex);
    if (deferralCount++ == 0)
        exchangeHandlers(SIG_DFL, deferSignal);
}

DeferredTermination::~DeferredTermination()
{
    const std::scoped_lock lock(deferralMutex);
    if (--deferralCount > 0)
        return;
    exchangeHandlers(deferSignal, SIG_DFL);
    if (isRequested())
        std::ignore = std::raise(deferredSignal);
}

bool DeferredTermination::isRequested()
{
    return deferredSignal != 0;
}

} // namespace smith
