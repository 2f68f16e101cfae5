// The commands and menu items that the edits' messages declare.
#pragma once

#include "core/runtime/inputs/inputs.h"
#include "core/transform/catalog/command_option.h"

namespace smith {

struct EditCommand
{
    const proto::Command *declared = nullptr;
    const google::protobuf::Descriptor *kind = nullptr;
    /// Without `inputOptions`.
    std::vector<CommandOption> options;

    const std::string &name() const { return declared->name(); }
    const EditFunctions &functions() const;
    Result<Edit> makeEdit(const Arguments &given, bool isForced = false) const;
};

/// In the order of edits.proto. One without a name is only for the window.
const std::vector<EditCommand> &editCommands();

/// The options by which a command chooses the inputs of its runs.
std::vector<CommandOption> inputOptions();
Result<InputChoices> inputChoicesOf(const Arguments &given);

struct MenuItem
{
    const proto::MenuItem *declared = nullptr;
    const EditCommand *command = nullptr;

    /// If the item has a dialog, this is what the dialog starts from.
    Result<Edit> makeEdit(const Selected &selected) const;
};

/// Section by section, in the order of the menu.
std::vector<std::vector<MenuItem>> menuSections();

} // namespace smith
