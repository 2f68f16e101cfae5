#include "core/base/system/process.h"

#include <array>
#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace smith {
namespace {

const std::atomic<std::uint32_t> *crashCulprit = nullptr;

extern "C" void reportCrash(int signal)
{
    std::array<char, 16> number{};
    const char *end = std::to_chars(number.begin(), number.end(), crashCulprit->load()).ptr;
    std::ignore = ::write(STDERR_FILENO, crashMark.data(), crashMark.size());
    std::ignore =
        ::write(STDERR_FILENO, number.data(), static_cast<std::size_t>(end - number.data()));
    ::_exit(128 + signal);
}

} // namespace

Path programFolder()
{
    std::error_code error;
    return std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
}

void surviveFileSizeLimit()
{
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
}

std::span<char> mapForReading(const Path &path)
{
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const auto size = static_cast<std::size_t>(::lseek(file.number(), 0, SEEK_END));
    void *start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number(), 0);
    return start == MAP_FAILED ? std::span<char>() : std::span(static_cast<char *>(start), size);
}

void confineThisProcess([[maybe_unused]] std::uint64_t mebibytes,
                        const std::atomic<std::uint32_t> &culprit)
{
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
// Sanitizers reserve terabytes, and report crashes better.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    const rlimit memory{mebibytes << 20U, mebibytes << 20U};
    ::setrlimit(RLIMIT_DATA, &memory);
    crashCulprit = &culprit;
    // The handler needs a stack of its own, since the crash may be an overflow of the usual one.
    static std::array<char, std::size_t{1} << 16U> handlerStack;
    const stack_t stack{handlerStack.data(), 0, handlerStack.size()};
    ::sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_handler = reportCrash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGFPE, SIGABRT, SIGBUS, SIGILL})
        ::sigaction(signal, &action, nullptr);
#else
    std::ignore = std::tuple(&culprit, crashCulprit, reportCrash);
#endif
}

} // namespace smith
