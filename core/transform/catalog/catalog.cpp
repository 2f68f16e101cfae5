#include "core/transform/catalog/catalog.h"

#include "core/base/text.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/test_inputs.h"

#include <ranges>

namespace smith {

const EditFunctions &EditCommand::functions() const
{
    const ProtoMessage &blank =
        *google::protobuf::MessageFactory::generated_factory()->GetPrototype(kind);
    return functionsOf(typeid(blank));
}

Result<Edit> EditCommand::makeEdit(const Arguments &given, bool isForced) const
{
    const auto &needed = declared->needs_one_of();
    if (!needed.empty() &&
        std::ranges::none_of(needed, [&](const std::string &option) { return given.has(option); }))
        return fail(ErrorCode::Usage, "give {}", joined(needed, " or "));
    Edit edit(*kind);
    TRY(fillOptions(edit.message(), options, given));
    setFlags(edit, proto::FORCES, isForced);
    if (functions().fromCommand) {
        TRY_ASSIGN(edit, functions().fromCommand(edit.message(), given));
    }
    if (declared->takes_inputs()) {
        TRY_ASSIGN(const InputChoices inputs, inputChoicesOf(given));
        setTestInputs(edit, inputs);
    }
    return edit;
}

const std::vector<EditCommand> &editCommands()
{
    static const std::vector<EditCommand> commands = [] {
        std::vector<EditCommand> all;
        for (const google::protobuf::Descriptor *kind : editKinds()) {
            for (const proto::Command &declared :
                 kind->options().GetRepeatedExtension(proto::command)) {
                all.push_back({&declared, kind, optionsOf(*kind, declared.name())});
                for (const proto::Option &option : declared.option())
                    all.back().options.push_back({&option});
            }
        }
        return all;
    }();
    return commands;
}

std::vector<CommandOption> inputOptions()
{
    return optionsOf(*proto::TestInputs::descriptor());
}

Result<InputChoices> inputChoicesOf(const Arguments &given)
{
    proto::TestInputs inputs;
    TRY(fillOptions(inputs, inputOptions(), given));
    return inputChoicesOf(inputs);
}

Result<Edit> MenuItem::makeEdit(const Selected &selected) const
{
    if (const auto own = menuFunctions().find(declared->id()); own != menuFunctions().end())
        return own->second(selected);
    Edit edit(*command->kind);
    ProtoMessage &message = edit.message();
    Arguments flags;
    for (const std::string &flag : declared->flag())
        flags.values[flag].emplace_back();
    TRY(fillOptions(message, command->options, flags));
    if (declared->has_selection())
        message.GetReflection()
            ->MutableMessage(&message, command->kind->FindFieldByName(declared->selection()))
            ->CopyFrom(selectionOf(*selected.model, selected.nodes));
    return edit;
}

std::vector<std::vector<MenuItem>> menuSections()
{
    std::map<proto::MenuItem::Section, std::vector<MenuItem>> sections;
    for (const EditCommand &command : editCommands()) {
        for (const proto::MenuItem &item : command.declared->menu())
            sections[item.section()].push_back({&item, &command});
    }
    return sections | std::views::values | std::ranges::to<std::vector>();
}

} // namespace smith
