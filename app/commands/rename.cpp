#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareRename(CLI::App &parser)
{
    struct Arguments
    {
        std::string from;
        std::string to;
        bool isNode = false;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "OLD", given->from, "A value of the main graph");
    addRequired(parser, "NEW", given->to, "Its new name");
    parser.add_flag("--node", given->isNode, "OLD is a node");
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        if (given->isNode) {
            edit.mutable_rename_node()->mutable_target()->set_query(given->from);
            edit.mutable_rename_node()->set_to(given->to);
        } else {
            edit.mutable_rename_value()->set_from(given->from);
            edit.mutable_rename_value()->set_to(given->to);
        }
        return edit;
    };
}

} // namespace

const Command renameCommand{"rename", "Rename a value wherever it is used, or a node",
                            "  onnxsmith rename model.onnx input.1 image -o out.onnx\n"
                            "  onnxsmith rename model.onnx at:0 stem --node -o out.onnx",
                            declareEdit<declareRename>};

} // namespace smith
