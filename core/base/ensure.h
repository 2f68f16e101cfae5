// Checks of the program's own invariants, which stay on in a release.
#pragma once

#include "core/base/format.h"

#include <source_location>
#include <stdexcept>

namespace smith {

[[noreturn]] inline void failInvariant(const char *condition,
                                       std::source_location place = std::source_location::current())
{
    throw std::logic_error(
        formatted("internal error: {} does not hold, in {}", condition, place.function_name()));
}

} // namespace smith

/// Throws if the condition is false, which ends the command or the job before anything is written.
/// It is for bugs; bad input gets a Result.
#define ENSURE(...) ((__VA_ARGS__) ? void() : ::smith::failInvariant(#__VA_ARGS__))
