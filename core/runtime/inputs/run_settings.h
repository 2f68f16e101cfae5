// What the user sets for runs, and how its numbers are read.
#pragma once

#include "core/runtime/inputs/inputs.h"

namespace smith {

struct RunSettings
{
    InputChoices inputs;
    Tolerance tolerance;
    Path labels; // of the classes; empty for those of the metadata
};

/// Finite numbers, such as one for each channel. Empty text gives none.
Result<std::vector<double>> parseChannelNumbers(std::string_view subject, std::string_view text,
                                                bool areDivisors);

/// Neither takes a negative number. `subject` is what an error names.
Result<std::int64_t> parseCount(std::string_view subject, std::string_view text);
Result<double> parseTolerance(std::string_view subject, std::string_view text);

} // namespace smith
