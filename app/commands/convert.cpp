#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

CommandAction declareConvert(CLI::App &parser)
{
    struct Options
    {
        std::string model;
        std::string output;
        bool isForced = false;
        bool isExternal = false;
        bool isEmbedded = false;
        std::string form;
    };
    const auto options = std::make_shared<Options>();
    parser.add_option("IN", options->model, "The model: .onnx, .textproto, .json or .onnxtxt")
        ->required()
        ->type_name("");
    parser.add_option("OUT", options->output, "The file to write; its extension gives the format")
        ->required()
        ->type_name("");
    CLI::Option *external = parser.add_flag("--external-data", options->isExternal,
                                            "Move large weights into a data file beside OUT");
    parser.add_flag("--embed", options->isEmbedded, "Move external weights into OUT")
        ->excludes(external);
    addChoice(parser, "--storage", options->form, {"raw", "typed"})
        ->description("Store elements in raw_data, or in fields such as float_data");
    parser.add_flag("--force", options->isForced, "Write a text format even if it loses something");
    return [options]() -> Result<ExitStatus> {
        SaveOptions how{.acceptsLoss = options->isForced};
        if (options->isExternal || options->isEmbedded)
            how.weights = options->isExternal ? WeightPlace::External : WeightPlace::Embedded;
        if (!options->form.empty())
            how.form = options->form == "raw" ? DataForm::Raw : DataForm::Typed;
        TRY_ASSIGN(const OpenedModel opened, openModel(options->model));
        TRY(saveForCommand(opened.model, opened.storage, options->output, how));
        return ExitStatus::Done;
    };
}

} // namespace

const Command convertCommand{"convert", "Save a model in another format, folder or storage",
                             "  onnxsmith convert model.onnx model.textproto\n"
                             "  onnxsmith convert model.onnx release/model.onnx --external-data",
                             declareConvert};

} // namespace smith
