#include "app/commands/commands.h"

#include "app/commands/editing.h"

namespace smith {

std::vector<Command> allCommands()
{
    std::vector commands{infoCommand,  findCommand,   getCommand,  convertCommand,
                         checkCommand, shapesCommand, textCommand, tensorCommand};
    commands.append_range(editCatalog() | std::views::transform(editCommand));
    commands.append_range(std::array{runCommand, diffCommand, renderCommand, screenshotCommand});
    return commands;
}

} // namespace smith
