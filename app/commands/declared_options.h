// Gives CLI11 the options that a message declares.
#pragma once

#include "app/commands/command.h"
#include "core/transform/catalog/catalog.h"

namespace smith {

/// What is parsed goes into `given`, which has to outlive the parser.
std::vector<CLI::Option *> addOptions(CLI::App &parser, std::span<const CommandOption> options,
                                      Arguments &given);

} // namespace smith
