// Reads Einsum's equation.
#pragma once

#include "core/base/result.h"

#include <functional>
#include <string>
#include <vector>

namespace smith {

/// A label for each axis. Those of an ellipsis are the bytes from 1 up, from the last axis to the
/// first, so that they line up as they broadcast.
struct EinsumEquation
{
    std::vector<std::string> operands;
    std::string result;
};

/// `rankOf` is asked only for the operands that have an ellipsis.
Result<EinsumEquation>
parseEinsum(std::string equation, std::size_t operandCount,
            const std::function<Result<std::int64_t>(std::size_t slot)> &rankOf);

} // namespace smith
