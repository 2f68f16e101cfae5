#include "app/commands/commands.h"
#include "app/commands/editing.h"
#include "core/base/text.h"
#include "core/literals/string_text.h"

namespace smith {
namespace {

struct SetMetaOptions : EditOptions
{
    std::vector<std::string> assignments;
    std::vector<std::string> removals;
};

Result<ExitStatus> runSetMeta(const SetMetaOptions &options)
{
    if (options.assignments.empty() && options.removals.empty())
        return fail(ErrorCode::Usage, "give KEY=VALUE or --remove KEY");
    Edit edit;
    for (const std::string &key : options.removals)
        edit.mutable_set_metadata()->add_entry()->set_key(key);
    for (const std::string &argument : options.assignments) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        const auto value = parseString(parts.second);
        if (!value)
            return failIn(printable(parts.first), value.error());
        auto &entry = *edit.mutable_set_metadata()->add_entry();
        entry.set_key(parts.first);
        entry.set_value(*value);
    }
    return runEdit(options, edit);
}

CommandAction declareSetMeta(CLI::App &parser)
{
    const auto options = std::make_shared<SetMetaOptions>();
    addEditOptions(parser, *options);
    parser.add_option("ASSIGNMENT", options->assignments, "KEY=VALUE")->type_name("");
    parser.add_option("--remove", options->removals, "Remove this key")
        ->allow_extra_args(false)
        ->type_name("KEY");
    return [options] { return runSetMeta(*options); };
}

} // namespace

const Command setMetaCommand{"set-meta", "Set or remove the model's metadata",
                             "  onnxsmith set-meta model.onnx license=MIT --in-place\n"
                             "  onnxsmith set-meta model.onnx --remove author -o out.onnx",
                             declareSetMeta};

} // namespace smith
