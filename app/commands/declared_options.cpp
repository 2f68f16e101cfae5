#include "app/commands/declared_options.h"

namespace smith {

namespace {

CLI::Option *addOption(CLI::App &parser, const CommandOption &option,
                       std::vector<std::string> &values)
{
    if (option.isFlag())
        return parser.add_flag_callback(
            option.name(), [&values] { values.emplace_back(); }, option.help());
    CLI::Option *added =
        option.isRepeatable()
            ? parser.add_option(option.name(), values, option.help())
                  ->allow_extra_args(option.isPositional())
            : parser.add_option_function<std::string>(
                  option.name(), [&values](const std::string &value) { values.push_back(value); },
                  option.help());
    return added->type_name(option.declared->value_name())->required(option.isRequired());
}

} // namespace

std::vector<CLI::Option *> addOptions(CLI::App &parser, std::span<const CommandOption> options,
                                      Arguments &given)
{
    std::vector<CLI::Option *> added;
    for (const CommandOption &option : options)
        added.push_back(addOption(parser, option, given.values[option.name()]));
    return added;
}

} // namespace smith
