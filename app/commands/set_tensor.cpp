#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

CommandAction declareSetTensor(CLI::App &parser)
{
    struct Options : EditOptions
    {
        std::string name;
        std::string value;
        std::string file;
        bool reshapes = false;
    };
    const auto options = std::make_shared<Options>();
    addEditOptions(parser, *options);
    parser.add_option("NAME", options->name, "An initializer, or a Constant's output")
        ->required()
        ->type_name("");

    CLI::Option *value =
        parser
            .add_option("VALUE", options->value,
                        "A list, nested lists or `fill X`, optionally after a type")
            ->type_name("");
    CLI::Option *file = parser
                            .add_option("--from", options->file,
                                        "An .npy or .pb file, converted to the tensor's type")
                            ->type_name("FILE")
                            ->excludes(value);
    parser.add_flag("--reshape", options->reshapes, "Take the file's shape too")->needs(file);
    return [options, value, file]() -> Result<ExitStatus> {
        if (value->empty() && file->empty())
            return fail(ErrorCode::Usage, "give a VALUE or --from FILE");
        Edit edit;
        proto::SetTensor &set = *edit.mutable_set_tensor();
        set.mutable_target()->set_name(options->name);
        if (file->empty())
            set.set_value(options->value);
        else
            set.set_file(options->file);
        if (options->reshapes)
            set.set_reshape(true);
        return runEdit(*options, edit);
    };
}

} // namespace

const Command setTensorCommand{
    "set-tensor", "Replace the values of a weight or a Constant",
    "  onnxsmith set-tensor model.onnx mean '0.485, 0.456, 0.406' -o out.onnx\n"
    "  onnxsmith set-tensor model.onnx fc.bias 'fill 0' --in-place\n"
    "  onnxsmith set-tensor model.onnx fc.weight --from weight.npy -o out.onnx",
    declareSetTensor};

} // namespace smith
