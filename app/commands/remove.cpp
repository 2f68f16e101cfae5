#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareRemove(CLI::App &parser)
{
    struct Arguments
    {
        std::string nodes;
        bool bypasses = false;
    };
    const auto given = std::make_shared<Arguments>();
    addNodesArgument(parser, given->nodes);
    parser.add_flag("--bypass", given->bypasses,
                    "Join their readers to their first input that is no constant");
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        edit.mutable_remove_nodes()->mutable_target()->set_query(given->nodes);
        if (given->bypasses)
            edit.mutable_remove_nodes()->set_bypass(true);
        return edit;
    };
}

} // namespace

const Command removeCommand{"remove", "Delete or bypass nodes",
                            "  onnxsmith remove model.onnx op:Dropout --bypass -o out.onnx",
                            declareEdit<declareRemove>};

} // namespace smith
