#include "core/base/text.h"

#include "app/commands/commands.h"
#include "core/analysis/query/query.h"
#include "core/io/text/readable_text.h"

namespace smith {
namespace {

struct TextOptions
{
    std::string model;
    std::string nodes;
    std::string format = "textproto";
};

Result<std::string> textFor(const Model &model, const TextOptions &options)
{
    const TextFormat format = *findTextFormat(options.format);
    if (options.nodes.empty())
        return readableText(model, format);
    TRY_ASSIGN(const std::vector<NodePath> paths, selectNodes(model, options.nodes));
    return readableText(model, paths, format);
}

CommandAction declareText(CLI::App &parser)
{
    const auto options = std::make_shared<TextOptions>();
    addModelArgument(parser, options->model);
    addNodesArgument(parser, options->nodes)->required(false);
    addChoice(parser, "--format", options->format, {"textproto", "json", "onnxtxt"});
    return [options]() -> Result<ExitStatus> {
        TRY_ASSIGN(const OpenedModel opened, openModel(options->model));
        const auto text = textFor(*opened.model, *options);
        if (!text)
            return failIn(printable(options->model), text.error());
        printLine(trimmed(*text));
        return ExitStatus::Done;
    };
}

} // namespace

const Command textCommand{"text", "Print a model or some nodes as text, without large weights",
                          "  onnxsmith text model.onnx --format onnxtxt\n"
                          "  onnxsmith text model.onnx op:Resize",
                          declareText};

} // namespace smith
