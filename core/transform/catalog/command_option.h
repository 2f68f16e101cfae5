// One declared option of a command, and how its text gets into a message.
#pragma once

#include "core/transform/framework/field_roles.h"
#include "core/transform/framework/registry.h"

namespace smith {

constexpr std::string_view nodesHelp = "A node's name, or terms that must all hold: at:12, "
                                       "out:VALUE, op:Conv, name:GLOB, attr:mode=linear";

struct CommandOption
{
    const proto::Option *declared = nullptr;
    /// Null for an option that only the edit's `fromCommand` function reads.
    const ProtoField *field = nullptr;

    const std::string &name() const { return declared->name(); }
    std::string help() const;
    bool isPositional() const { return !name().starts_with('-'); }
    bool isFlag() const { return !isPositional() && !declared->has_value_name(); }
    bool isRequired() const;
    /// Whether it can be given several times. A list of numbers is one value.
    bool isRepeatable() const;

    /// Reads one value into the field. An error names it as `subject`.
    Result<> fill(ProtoMessage &owner, const std::string &text, std::string_view subject) const;
};

/// The options that the message's fields declare for this command, in the fields' order.
std::vector<CommandOption> optionsOf(const google::protobuf::Descriptor &type,
                                     std::string_view command = {});

/// Checks that the given options go together, and reads them into the message.
Result<> fillOptions(ProtoMessage &owner, std::span<const CommandOption> options,
                     const Arguments &given);

} // namespace smith
