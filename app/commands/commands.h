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
extern const Command extractCommand;
extern const Command setBatchCommand;
extern const Command setInputCommand;
extern const Command setDimCommand;
extern const Command renameCommand;
extern const Command addOutputCommand;
extern const Command removeIoCommand;
extern const Command reorderCommand;
extern const Command castCommand;
extern const Command insertCommand;
extern const Command replaceCommand;
extern const Command rewireCommand;
extern const Command removeCommand;
extern const Command pruneCommand;
extern const Command setVersionCommand;
extern const Command applyCommand;
extern const Command runCommand;
extern const Command diffCommand;
extern const Command renderCommand;
extern const Command screenshotCommand;

/// In the order of `--help`.
inline constexpr std::array allCommands{
    &infoCommand,    &findCommand,       &getCommand,       &setCommand,      &unsetCommand,
    &setMetaCommand, &convertCommand,    &checkCommand,     &shapesCommand,   &textCommand,
    &tensorCommand,  &setTensorCommand,  &extractCommand,   &setBatchCommand, &setInputCommand,
    &setDimCommand,  &renameCommand,     &addOutputCommand, &removeIoCommand, &reorderCommand,
    &castCommand,    &insertCommand,     &replaceCommand,   &rewireCommand,   &removeCommand,
    &pruneCommand,   &setVersionCommand, &applyCommand,     &runCommand,      &diffCommand,
    &renderCommand,  &screenshotCommand,
};

} // namespace smith
