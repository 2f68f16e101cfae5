// Lets a write clean up after itself when the process is told to end.
#pragma once

namespace smith {

/// While one exists, Ctrl+C, SIGTERM and SIGHUP are put off. The process ends when the last one
/// goes, or at once if the signal comes a second time.
class DeferredTermination
{
public:
    DeferredTermination();
    DeferredTermination(const DeferredTermination &) = delete;
    DeferredTermination &operator=(const DeferredTermination &) = delete;
    ~DeferredTermination();

    static bool isRequested();
};

} // namespace smith
