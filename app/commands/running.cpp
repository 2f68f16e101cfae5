#include "app/commands/running.h"

#include "core/base/text.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/transform/catalog/command_edits.h"

namespace smith {

std::vector<CLI::Option *> addInputOptions(CLI::App &parser, InputOptions &options)
{
    const auto addList = [&](const char *name, std::vector<std::string> &values, const char *form,
                             const char *help) {
        return parser.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
    };
    return {parser.add_option("--inputs", options.folder, "A folder with input_0.pb and so on")
                ->type_name("DIR"),
            addList("--input", options.files, "NAME=FILE",
                    "An input from a picture, an .npy or a .pb file, or a folder of them"),
            addList("--value", options.typed, "NAME=VALUE",
                    "An input as typed, such as '1, 2, 3' or 'fill 0'"),
            addList("--dim", options.sizes, "NAME=SIZE", "A symbolic size of the random inputs"),
            parser.add_option("--mean", options.mean, "Subtracted from a picture's 0 to 1")
                ->type_name("LIST"),
            parser.add_option("--std", options.deviation, "By which that is then divided")
                ->type_name("LIST"),
            parser.add_option("--seed", options.seed, "Of the random inputs")
                ->type_name("N")
                ->capture_default_str()};
}

} // namespace smith
