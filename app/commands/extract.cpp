#include "app/commands/commands.h"
#include "app/commands/editing.h"
#include "core/literals/type_parser.h"

namespace smith {
namespace {

EditMaker declareExtract(CLI::App &parser)
{
    struct Arguments
    {
        std::vector<std::string> inputs;
        std::vector<std::string> outputs;
        std::string nodes;
    };
    const auto given = std::make_shared<Arguments>();
    CLI::Option *inputs =
        parser
            .add_option("--input", given->inputs,
                        "Start at this value; VALUE=TYPE where its type is not known")
            ->type_name("VALUE")
            ->allow_extra_args(false);
    CLI::Option *outputs = parser.add_option("--output", given->outputs, "End at this value")
                               ->type_name("VALUE")
                               ->allow_extra_args(false);
    parser.add_option("--keep", given->nodes, "Keep just these nodes")
        ->type_name("NODES")
        ->excludes(inputs, outputs);
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        proto::Extract &cut = *edit.mutable_extract();
        for (const std::string &argument : given->inputs) {
            // A name may hold an equals sign too.
            const std::size_t equals = argument.rfind('=');
            const bool hasType =
                equals != std::string::npos && parseType(argument.substr(equals + 1));
            proto::Extract::Input &input = *cut.add_input();
            input.set_name(argument.substr(0, hasType ? equals : std::string::npos));
            if (hasType)
                input.set_type(argument.substr(equals + 1));
        }
        cut.mutable_output()->Add(given->outputs.begin(), given->outputs.end());
        if (!given->nodes.empty())
            cut.mutable_keep()->set_query(given->nodes);
        return edit;
    };
}

} // namespace

const Command extractCommand{
    "extract", "Keep the part of a model between values",
    "  onnxsmith extract model.onnx --output /head/Concat_output_0 -o body.onnx\n"
    "  onnxsmith extract model.onnx --keep 'name:/encoder/*' -o encoder.onnx",
    declareEdit<declareExtract>};

} // namespace smith
