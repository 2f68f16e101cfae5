#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareRemoveIo(CLI::App &parser)
{
    struct Arguments
    {
        std::vector<std::string> inputs;
        std::vector<std::string> outputs;
    };
    const auto given = std::make_shared<Arguments>();
    parser.add_option("--input", given->inputs, "An input to remove")
        ->type_name("NAME")
        ->allow_extra_args(false);
    parser.add_option("--output", given->outputs, "An output to remove")
        ->type_name("NAME")
        ->allow_extra_args(false);
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        if (given->inputs.empty() && given->outputs.empty())
            return fail(ErrorCode::Usage, "give --input or --output");
        proto::Interface &names = *edit.mutable_remove_from_interface();
        names.mutable_input()->Add(given->inputs.begin(), given->inputs.end());
        names.mutable_output()->Add(given->outputs.begin(), given->outputs.end());
        return edit;
    };
}

} // namespace

const Command removeIoCommand{"remove-io", "Remove outputs, or inputs that nothing reads",
                              "  onnxsmith remove-io model.onnx --output aux_logits -o out.onnx",
                              declareEdit<declareRemoveIo>};

} // namespace smith
