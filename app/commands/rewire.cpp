#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareRewire(CLI::App &parser)
{
    struct Arguments
    {
        std::string node;
        std::string input;
        std::string value;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "NODE", given->node, "One node");
    addRequired(parser, "INPUT", given->input, "The input's name in the operator's schema, or @0");
    addRequired(parser, "VALUE", given->value, "What it is to read");

    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        edit.mutable_rewire()->mutable_target()->set_query(given->node);
        edit.mutable_rewire()->set_input(given->input);
        edit.mutable_rewire()->set_value(given->value);
        return edit;
    };
}

} // namespace

const Command rewireCommand{
    "rewire", "Make a node's input read another value",
    "  onnxsmith rewire model.onnx /head/Add B /stem/Relu_output_0 -o out.onnx",
    declareEdit<declareRewire>};

} // namespace smith
