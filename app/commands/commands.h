// The commands. Each that reads a model has a file here; those that edit one come from the catalog.
#pragma once

#include "app/commands/command.h"

namespace smith {

extern const Command infoCommand;
extern const Command findCommand;
extern const Command getCommand;
extern const Command convertCommand;
extern const Command checkCommand;
extern const Command shapesCommand;
extern const Command textCommand;
extern const Command tensorCommand;
extern const Command tableCommand;
extern const Command runCommand;
extern const Command diffCommand;
extern const Command renderCommand;
extern const Command screenshotCommand;

/// In the order of `--help`.
std::vector<Command> allCommands();
std::optional<Command> findCommandNamed(std::string_view name);

} // namespace smith
