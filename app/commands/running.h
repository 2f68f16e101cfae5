// The options by which `run` and `diff --run` choose their inputs.
#pragma once

#include "app/commands/command.h"
#include "core/runtime/inputs/inputs.h"
#include "core/runtime/inputs/run_settings.h"

namespace smith {

std::vector<CLI::Option *> addInputOptions(CLI::App &parser, InputOptions &options);

} // namespace smith
