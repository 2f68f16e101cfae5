#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareAddOutput(CLI::App &parser)
{
    struct Arguments
    {
        std::vector<std::string> values;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "VALUE", given->values, "Values of the main graph");

    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        edit.mutable_add_outputs()->mutable_value()->Add(given->values.begin(),
                                                         given->values.end());
        return edit;
    };
}

} // namespace

const Command addOutputCommand{"add-output", "Make values outputs of the model",
                               "  onnxsmith add-output model.onnx /stem/Relu_output_0 -o out.onnx",
                               declareEdit<declareAddOutput>};

} // namespace smith
