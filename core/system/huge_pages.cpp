// Asks for huge pages for large allocations, as NumPy does. Page faults would otherwise take a
// quarter of the time to lay out a large graph.
#include <cstdint>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

// Sanitizers bring their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

// The standard library's `operator delete` calls `free`, and so goes with this.
// NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
[[gnu::noinline]] void *operator new(std::size_t size)
{
    constexpr std::size_t pageSize = 1U << 12U;
    constexpr std::size_t hugePageSize = 1U << 21U;
    auto *start = static_cast<char *>(std::malloc(size));
    if (start == nullptr)
        throw std::bad_alloc();
    if (size >= hugePageSize)
        ::madvise(start - (reinterpret_cast<std::uintptr_t>(start) % pageSize), size,
                  MADV_HUGEPAGE);
    return start;
}

#endif
