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
        for (const std::string &argument : options->assignments) {
            TRY_ASSIGN(const auto parts, splitAssignment(argument));
            auto &assignment = *set.add_assignment();
            const std::size_t colon = parts.first.rfind(':');
            assignment.set_name(parts.first.substr(0, colon));
            if (colon != std::string::npos)
                assignment.set_type(parts.first.substr(colon + 1));
            assignment.set_value(parts.second);
        }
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
