#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareSetInput(CLI::App &parser)
{
    struct Arguments
    {
        std::string name;
        std::string type;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "NAME", given->name, "An input");
    addRequired(parser, "TYPE", given->type, "Such as float32[batch,3,?,224]");

    return [given](const EditOptions &options) -> Result<Edit> {
        Edit edit;
        edit.mutable_set_input()->set_name(given->name);
        edit.mutable_set_input()->set_type(given->type);
        if (options.isForced)
            edit.mutable_set_input()->set_force(true);
        return edit;
    };
}

} // namespace

const Command setInputCommand{
    "set-input", "Set an input's element type and shape",
    "  onnxsmith set-input model.onnx image 'float32[batch,3,224,224]' -o out.onnx",
    declareEdit<declareSetInput>};

} // namespace smith
