#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

CommandAction declareSet(CLI::App &parser)
{
    struct Options : EditOptions
    {
        std::string nodes;
        std::vector<std::string> assignments;
    };
    const auto options = std::make_shared<Options>();
    addEditOptions(parser, *options);
    addNodesArgument(parser, options->nodes);
    parser
        .add_option("ASSIGNMENT", options->assignments,
                    "PARAM=VALUE, or PARAM:TYPE=VALUE where neither node nor schema gives the type")
        ->required()
        ->type_name("");
    return [options]() -> Result<ExitStatus> {
        Edit edit;
        proto::SetParameters &set = *edit.mutable_set_parameters();
        set.mutable_target()->set_query(options->nodes);
        TRY(addAssignments(options->assignments, *set.mutable_assignment()));
        return runEdit(*options, edit);
    };
}

} // namespace

const Command setCommand{"set", "Assign or add attributes and constant inputs",
                         "  onnxsmith set model.onnx /stem/Conv strides=2,2 -o out.onnx\n"
                         "  onnxsmith set model.onnx op:Resize mode=linear --in-place\n"
                         "  onnxsmith set model.onnx my_node 'gain:floats=0.5, 2' -o out.onnx",
                         declareSet};

} // namespace smith
