// Independent pieces of work on all cores.
#pragma once

#include "core/base/progress.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace smith {

/// Calls `Result<> work(index)` for each index, in no particular order. It ends at the first error.
Result<> forEachInParallel(std::size_t count, const Progress &progress, const auto &work)
{
    std::atomic<std::size_t> next = 0;
    const auto drain = [&]() -> Result<> {
        for (std::size_t index = next++; index < count; index = next++) {
            if (auto done = progress.advance(0, 0).and_then([&] { return work(index); }); !done) {
                next = count;
                return done;
            }
        }
        return {};
    };
    std::vector<std::future<Result<>>> others;
    for (std::size_t thread = 1;
         thread < std::min<std::size_t>(count, std::thread::hardware_concurrency()); ++thread)
        others.push_back(std::async(std::launch::async, drain));
    TRY(drain());
    for (std::future<Result<>> &other : others)
        TRY(other.get());
    return {};
}

} // namespace smith
