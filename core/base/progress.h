// How slow work reports its progress and learns that it was cancelled.
#pragma once

#include "core/base/result.h"

#include <functional>
#include <stop_token>

namespace smith {

struct Progress
{
    std::stop_token stop;
    std::function<void(double fraction)> report; // called on the working thread

    Result<> advance(std::uint64_t done, std::uint64_t total) const
    {
        if (report && total > 0)
            report(static_cast<double>(done) / static_cast<double>(total));
        if (stop.stop_requested())
            return fail(ErrorCode::Cancelled, "cancelled");
        return {};
    }
};

} // namespace smith
