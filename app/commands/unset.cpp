#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

CommandAction declareUnset(CLI::App &parser)
{
    struct Options : EditOptions
    {
        std::string nodes;
        std::vector<std::string> names;
    };
    const auto options = std::make_shared<Options>();
    addEditOptions(parser, *options);
    addNodesArgument(parser, options->nodes);
    parser.add_option("PARAM", options->names, "An attribute or an optional constant input")
        ->required()
        ->type_name("");
    return [options] {
        Edit edit;
        proto::UnsetParameters &unset = *edit.mutable_unset_parameters();
        unset.mutable_target()->set_query(options->nodes);
        unset.mutable_name()->Add(options->names.begin(), options->names.end());
        return runEdit(*options, edit);
    };
}

} // namespace

const Command unsetCommand{"unset", "Remove attributes and optional constant inputs",
                           "  onnxsmith unset model.onnx op:Reshape allowzero -o out.onnx",
                           declareUnset};

} // namespace smith
