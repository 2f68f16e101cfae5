#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

CommandAction declareConvert(CLI::App &parser)
{
    const auto options = std::make_shared<EditOptions>();
    parser.add_option("IN", options->model, "The .onnx file")->required()->type_name("");
    parser.add_option("OUT", options->output, "The file to write")->required()->type_name("");
    return [options]() -> Result<ExitStatus> {
        TRY_ASSIGN(const OpenedModel *opened, openForCommand(options->model));
        TRY(saveForCommand(opened->model, opened->storage, options->output));
        return ExitStatus::Done;
    };
}

} // namespace

const Command convertCommand{"convert", "Save a model elsewhere, with its external data",
                             "  onnxsmith convert model.onnx release/model.onnx", declareConvert};

} // namespace smith
