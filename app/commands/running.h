// The options by which `run` and `diff --run` choose their inputs.
#pragma once

#include "app/commands/command.h"
#include "core/run/inputs.h"
#include "core/run/run_settings.h"

namespace smith {

std::vector<CLI::Option *> addInputOptions(CLI::App &parser, InputOptions &options);

} // namespace smith
