#include "ui/window/screenshot.h"

#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "app/gui.h"
#include "core/base/text.h"
#include "core/transform/history/recipe.h"
#include "ui/pictures/picture.h"

#include <QRegularExpression>

namespace smith {
namespace {

struct ScreenshotOptions
{
    std::string model;
    std::string output;
    std::string nodes;
    std::string tab;
    std::string recipe;
    std::string command;
    std::string size = "1440x900";
    std::string theme = "light";
    SizesOption sizes;
};

Result<QSize> parseWindowSize(const std::string &text)
{
    const auto match = QRegularExpression(R"(^(\d{3,4})\s*[xX×]\s*(\d{3,4})$)")
                           .match(QString::fromStdString(text));
    const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
    if (size.width() < 800 || size.height() < 500 || size.width() > 8192 || size.height() > 8192) {
        return fail(ErrorCode::Usage, "--size {} is not WxH from 800x500 to 8192x8192",
                    printable(text));
    }
    return size;
}

Result<ExitStatus> runScreenshot(const ScreenshotOptions &options)
{
    TRY_ASSIGN(const QSize size, parseWindowSize(options.size));
    if (lowered(pathToText(Path(options.output).extension())) != ".png")
        return fail(ErrorCode::Usage, "{}: a screenshot is a .png file", printable(options.output));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const Recipe recipe, options.recipe.empty() ? Recipe() : readRecipe(options.recipe));
    TRY_ASSIGN(const InputSizes sizes, options.sizes.sizesFor(*opened.model));
    const auto application = makeApplication(Display::None);
    TRY_ASSIGN(
        const std::string picture,
        takeScreenshot(opened, {options.nodes, QString::fromStdString(options.tab), size,
                                options.theme == "dark" ? ThemeChoice::Dark : ThemeChoice::Light,
                                recipe.edits, QString::fromStdString(options.command), sizes}));
    Storage sources = opened.storage;
    sources.otherSources.add(pathFromText(options.recipe));
    TRY(writePicture(picture, options.output, sources));
    return ExitStatus::Done;
}

CommandAction declareScreenshot(CLI::App &parser)
{
    const auto options = std::make_shared<ScreenshotOptions>();
    addModelArgument(parser, options->model);
    parser.add_option("-o,--output-file", options->output, "The .png file to write")
        ->required()
        ->type_name("FILE");
    parser.add_option("--select", options->nodes, "Select these nodes")->type_name("NODES");
    parser.add_option("--tab", options->tab, "Show the tab with this title")->type_name("NAME");
    parser.add_option("--size", options->size, "In pixels")
        ->type_name("WxH")
        ->capture_default_str();
    parser.add_option("--apply", options->recipe, "Make these edits first")->type_name("RECIPE");
    addChoice(parser, "--after", options->command,
              {"run", "probe", "profile", "verify", "layers", "simplify", "figure"})
        ->description("Do this first");
    options->sizes.addTo(parser);
    addChoice(parser, "--theme", options->theme, {"light", "dark"});
    return [options] { return runScreenshot(*options); };
}

} // namespace

const Command screenshotCommand{
    "screenshot", "Take a picture of the window, with no display",
    "  onnxsmith screenshot model.onnx --select /stem/Conv --theme dark -o window.png",
    declareScreenshot};

} // namespace smith
