#include "app/commands/commands.h"

#include "app/commands/editing.h"

namespace smith {

namespace {

constexpr std::array readingCommands{&infoCommand,    &findCommand,   &getCommand,
                                     &convertCommand, &checkCommand,  &shapesCommand,
                                     &textCommand,    &tensorCommand, &tableCommand};

} // namespace

std::vector<Command> allCommands()
{
    std::vector<Command> commands;
    commands.reserve(readingCommands.size());
    for (const Command *command : readingCommands)
        commands.push_back(*command);
    for (const EditCommand &command : editCommands()) {
        if (!command.name().empty())
            commands.push_back(editCommand(command));
    }
    commands.append_range(std::array{runCommand, diffCommand, renderCommand, screenshotCommand});
    return commands;
}

std::optional<Command> findCommandNamed(std::string_view name)
{
    // Commands that only read come first, since listing the edits has protobuf build their
    // descriptors.
    if (const auto *const reading = std::ranges::find(readingCommands, name, &Command::name);
        reading != readingCommands.end())
        return **reading;
    const std::vector<Command> all = allCommands();
    const auto found = std::ranges::find(all, name, &Command::name);
    return found != all.end() ? std::optional(*found) : std::nullopt;
}

} // namespace smith
