#include "app/commands/running.h"

#include "core/base/text.h"
#include "core/catalog/command_edits.h"
#include "core/run/run_settings.h"

namespace smith {

std::vector<CLI::Option *> addInputOptions(CLI::App &parser, InputOptions &options)
{
    const auto addList = [&](const char *name, std::vector<std::string> &values, const char *form,
                             const char *help) {
        return parser.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
    };
    return {parser.add_option("--inputs", options.folder, "A folder with input_0.pb and so on")
                ->type_name("DIR"),
            addList("--input", options.files, "NAME=FILE", "An input from an .npy or .pb file"),
            addList("--value", options.typed, "NAME=VALUE",
                    "An input as typed, such as '1, 2, 3' or 'fill 0'"),
            addList("--dim", options.sizes, "NAME=SIZE", "A symbolic size of the random inputs"),
            parser.add_option("--seed", options.seed, "Of the random inputs")
                ->type_name("N")
                ->capture_default_str()};
}

Result<InputChoices> inputChoicesOf(const InputOptions &options)
{
    InputChoices choices{options.folder};
    for (const std::string &argument : options.files) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        choices.files[parts.first] = parts.second;
    }
    for (const std::string &argument : options.typed) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        if (choices.files.contains(parts.first))
            return fail(ErrorCode::Usage, "{} has both a file and a value", inQuotes(parts.first));
        choices.typed[parts.first] = parts.second;
    }
    for (const std::string &argument : options.sizes) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        TRY_ASSIGN(choices.sizes[parts.first], parseCount(parts.first, parts.second));
    }
    TRY_ASSIGN(const std::int64_t seed, parseCount("--seed", options.seed));
    choices.seed = static_cast<std::uint64_t>(seed);
    return choices;
}

} // namespace smith
