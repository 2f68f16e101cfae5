// The options by which `run` and `diff --run` choose their inputs.
#pragma once

#include "app/commands/command.h"
#include "core/run/inputs.h"

namespace smith {

struct InputOptions
{
    std::string folder;
    std::vector<std::string> files;
    std::vector<std::string> typed;
    std::vector<std::string> sizes;
    std::string seed = "0";
};

std::vector<CLI::Option *> addInputOptions(CLI::App &parser, InputOptions &options);
Result<InputChoices> inputChoicesOf(const InputOptions &options);

} // namespace smith
