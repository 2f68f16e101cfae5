// The commands, one file each.
#pragma once

#include "app/commands/command.h"

namespace smith {

extern const Command infoCommand;
extern const Command findCommand;
extern const Command getCommand;
extern const Command setCommand;
extern const Command unsetCommand;
extern const Command setMetaCommand;
extern const Command convertCommand;
extern const Command checkCommand;
extern const Command shapesCommand;
extern const Command textCommand;
extern const Command tensorCommand;
extern const Command setTensorCommand;
extern const Command renderCommand;
extern const Command screenshotCommand;

/// In the order of `--help`.
inline constexpr std::array allCommands{
    &infoCommand,    &findCommand,      &getCommand,    &setCommand,        &unsetCommand,
    &setMetaCommand, &convertCommand,   &checkCommand,  &shapesCommand,     &textCommand,
    &tensorCommand,  &setTensorCommand, &renderCommand, &screenshotCommand,
};

} // namespace smith
