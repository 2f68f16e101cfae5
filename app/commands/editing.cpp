#include "app/commands/editing.h"

#include "core/base/text.h"
#include "core/io/save.h"

namespace smith {

void addEditOptions(CLI::App &parser, EditOptions &options)
{
    addModelArgument(parser, options.model);
    CLI::Option *output =
        parser.add_option("-o,--output-file", options.output, "Write the result to this file")
            ->type_name("OUT");
    parser.add_flag("--in-place", options.isInPlace, "Replace MODEL")->excludes(output);
}

Result<ExitStatus> runEdit(const EditOptions &options, const Edit &edit)
{
    if (options.output.empty() && !options.isInPlace)
        return fail(ErrorCode::Usage, "say where the result goes: -o OUT or --in-place");
    TRY_ASSIGN(const OpenedModel *opened, openForCommand(options.model));
    const auto applied = apply(opened->model, edit);
    if (!applied)
        return failIn(printable(options.model), applied.error());
    TRY(saveForCommand(applied->model, opened->storage,
                       options.isInPlace ? options.model : options.output));
    for (const Change &change : applied->changes)
        printLine(describeChange(change));
    return ExitStatus::Done;
}

Result<> saveForCommand(const Ref<Model> &model, const Storage &storage, const std::string &path)
{
    TRY_ASSIGN(const SavedModel saved, saveModel(model, storage, path));
    for (const std::string &note : saved.notes)
        printMessage(note);
    return {};
}

} // namespace smith
