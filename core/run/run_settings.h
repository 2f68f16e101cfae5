// What the user sets for runs, and how its numbers are read.
#pragma once

#include "core/run/inputs.h"

namespace smith {

struct RunSettings
{
    InputChoices inputs;
    Tolerance tolerance;
};

/// Neither takes a negative number. `subject` is what an error names.
Result<std::int64_t> parseCount(std::string_view subject, std::string_view text);
Result<double> parseTolerance(std::string_view subject, std::string_view text);

} // namespace smith
