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

/// Inputs as a command line gives them.
struct InputOptions
{
    std::string folder;
    std::vector<std::string> files; // NAME=FILE
    std::vector<std::string> typed;
    std::vector<std::string> sizes;
    std::string seed = "0";
    std::string mean;
    std::string deviation;
};

Result<InputChoices> inputChoicesOf(const InputOptions &options);

/// Splits `NAME=VALUE` at its first equals sign.
Result<std::pair<std::string, std::string>> splitAssignment(const std::string &argument);

/// Finite numbers, such as one for each channel. Empty text gives none.
Result<std::vector<double>> parseChannelNumbers(std::string_view subject, std::string_view text,
                                                bool areDivisors);

/// Neither takes a negative number. `subject` is what an error names.
Result<std::int64_t> parseCount(std::string_view subject, std::string_view text);
Result<double> parseTolerance(std::string_view subject, std::string_view text);

} // namespace smith
