#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "app/gui.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/picture/figure/figure_file.h"
#include "ui/pictures/picture.h"

#include <future>

namespace smith {
namespace {

struct RenderOptions
{
    std::string model;
    std::string output;
    std::string other;
    std::string figureFile;
    std::string savedFigure;
    proto::Figure figure; // what the options say
    SizesOption sizes;
};

// A query may have an `=` of its own, as in `axis=1=The last`, and so may a text. The longest start
// that names something wins.
Result<proto::Figure::Remark> splitRemark(const std::string &argument,
                                          const std::function<bool(const std::string &)> &isName)
{
    std::size_t split = argument.find('=');
    if (split == std::string::npos || split == 0)
        return fail(ErrorCode::Usage, "{} is not of the form NAME=TEXT", inQuotes(argument));
    for (std::size_t later = argument.find('=', split + 1); later != std::string::npos;
         later = argument.find('=', later + 1))
        split = isName(argument.substr(0, later)) ? later : split;
    proto::Figure::Remark remark;
    remark.add_nodes(argument.substr(0, split));
    remark.set_text(argument.substr(split + 1));
    return remark;
}

// The options come on top of the file's. The parser has left each NAME=TEXT whole in a remark's
// text.
Result<proto::Figure> figureOf(RenderOptions &options, const Model &model)
{
    proto::Figure &typed = options.figure;
    for (auto *remarks : {typed.mutable_group(), typed.mutable_color(), typed.mutable_label(),
                          typed.mutable_note()}) {
        for (proto::Figure::Remark &remark : *remarks) {
            TRY_ASSIGN(remark, splitRemark(remark.text(), [&](const std::string &name) {
                           return selectNodes(model, name).has_value();
                       }));
        }
    }
    TRY_ASSIGN(proto::Figure figure,
               options.figureFile.empty() ? proto::Figure() : readFigure(options.figureFile));
    if (!typed.select().empty())
        figure.clear_select();
    if (!options.sizes.assignments.empty())
        figure.mutable_dim()->Assign(options.sizes.assignments.begin(),
                                     options.sizes.assignments.end());
    options.sizes.assignments.assign(figure.dim().begin(), figure.dim().end());
    figure.MergeFrom(typed);
    TRY(checkFigure(figure));
    return figure;
}

Result<FigureFacts> factsAbout(const Ref<Model> &model, const SizesOption &sizes)
{
    auto pending = std::async(std::launch::async, [&] { return analyze(model); });
    TRY_ASSIGN(const Ref<SizeView> view, sizes.viewOf(model));
    TRY_ASSIGN(Ref<RunCost> cost, view->sizes.empty() ? nullptr : costAt(*view));
    TRY_ASSIGN(const Ref<Analysis> analysis, pending.get());
    if (!cost) {
        TRY_ASSIGN(cost, costAt(*view, analysis));
    }
    if (!analysis->isComplete)
        printMessage(analysis->problems.back().message);
    const auto assessment = std::make_shared<Assessment>(assess(analysis, *analysis));
    addSizeProblems(*assessment, *view);
    return FigureFacts{assessment, view->shapesOr(analysis), cost};
}

Result<ExitStatus> runRender(RenderOptions options)
{
    TRY_ASSIGN(const PictureFormat format, figureFormatOf(options.output));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const proto::Figure figure, figureOf(options, *opened.model));

    std::optional<ModelDiff> diff;
    Storage sources = opened.storage;
    if (!options.other.empty()) {
        TRY_ASSIGN(const OpenedModel other, openModel(options.other));
        TRY_ASSIGN(diff, diffModels(other.model, opened.model));
        sources.otherSources = sourcesOf(other.storage);
        printLine(summarizeDiff(*diff));
    }
    TRY_ASSIGN(const Ref<Model> model, diff ? withRemovedNodes(*diff) : opened.model);

    const auto application = makeApplication(Display::None);
    // Qt takes the first thread that uses it for the main one, so no other starts earlier.
    auto pending =
        std::async(std::launch::async, [&] { return factsAbout(opened.model, options.sizes); });

    const TextWidths widths;
    FigureContent content = resolveFigure(figure, model, format == PictureFormat::Html);
    TRY_ASSIGN(FigureFacts facts, pending.get());
    if (diff)
        facts.overlay = std::make_shared<const Overlay>(overlayOf(*diff, true));
    const FigureDrawer drawer(figure, std::move(content), std::move(facts), widths);
    if (const auto &unmatched = drawer.content().unmatched; !unmatched.empty())
        return fail(ErrorCode::NoMatch, "{}", joined(unmatched | std::views::values, "\n"));
    TRY_ASSIGN(const std::string bytes,
               renderPicture(drawer, format, pathToText(opened.storage.path.filename())));
    if (!options.savedFigure.empty())
        TRY(writeFigure(figure, options.savedFigure, sources));
    TRY(writePicture(bytes, options.output, sources));
    if (!drawer.drawn().misfit.empty())
        printMessage(drawer.drawn().misfit);
    return ExitStatus::Done;
}

void addContentOptions(CLI::App &parser, proto::Figure &figure)
{
    const auto addList = [&](const char *name, const char *type, const char *help,
                             const std::function<void(const std::string &)> &add) {
        parser
            .add_option_function<std::vector<std::string>>(
                name, [add](const auto &texts) { std::ranges::for_each(texts, add); }, help)
            ->allow_extra_args(false)
            ->type_name(type);
    };
    addList("--select", "NODES", "Draw only these nodes",
            [&](const std::string &text) { figure.add_select(text); });
    addList("--expand", "all|modules|none|GROUP",
            "Groups to open; without it, as many as fit a screen or the page",
            [&](const std::string &text) { figure.add_expand(text); });
    addList("--open-bodies", "NODES|none",
            "Draw the bodies of these If, Loop or Scan nodes in place",
            [&](const std::string &text) { figure.add_open_bodies(text); });
    addList("--hide", "NODES", "Leave these out, and lead the wires through",
            [&](const std::string &text) { figure.add_hide(text); });
    addList("--highlight", "NODES", "Make these stand out, and dim the rest",
            [&](const std::string &text) { figure.add_highlight(text); });
    addList("--group", "NODES=TITLE", "Draw these as a group",
            [&](const std::string &text) { figure.add_group()->set_text(text); });
    addList("--color", "NODES=COLOUR", "Colour these, by a name such as teal or as #rrggbb",
            [&](const std::string &text) { figure.add_color()->set_text(text); });
    addList("--label", "NAME=TEXT", "Your own title for a node, a group or a value",
            [&](const std::string &text) { figure.add_label()->set_text(text); });
    addList("--note", "NODES=TEXT", "A note beside these",
            [&](const std::string &text) { figure.add_note()->set_text(text); });
    parser
        .add_option_function<std::string>(
            "--caption", [&](const std::string &text) { figure.set_caption(text); },
            "A line below the figure")
        ->type_name("TEXT");
}

void addLookOptions(CLI::App &parser, proto::Figure &figure)
{
    const auto addText = [&](const char *name, const char *help,
                             const std::function<void(const std::string &)> &set) {
        return parser.add_option_function<std::string>(name, set, help);
    };
    addText("--width", "Wrap it to this width, in px, in, cm, mm or pt",
            [&](const std::string &text) { figure.set_width(text); })
        ->type_name("LENGTH");
    addText("--direction", "Of the flow; down by default", [&](const std::string &text) {
        figure.set_direction(text == "right" ? proto::Figure::RIGHT : proto::Figure::DOWN);
    })->check(CLI::IsMember({"down", "right"}));
    addText("--theme", "Light by default", [&](const std::string &text) {
        figure.set_dark(text == "dark");
    })->check(CLI::IsMember({"light", "dark"}));
    addText("--color-by", "Colour the cards by this, with a legend", [&](const std::string &text) {
        figure.set_color_by(
            text == "macs" ? proto::Figure::MACS
                           : (text == "type" ? proto::Figure::TYPE : proto::Figure::PARAMETERS));
    })->check(CLI::IsMember({"macs", "parameters", "type"}));
    addText("--scale", "Times as many pixels", [&](const std::string &text) {
        const auto bits = parseLoneElement(float32Type(), trimmed(text));
        if (!bits)
            throw CLI::ValidationError("--scale",
                                       printable(text) + " is not a number from 0.01 to 100");
        figure.set_scale(elementAsDouble(float32Type(), *bits));
    })->type_name("N");
    for (const auto &[name, set, help] : std::initializer_list<
             std::tuple<const char *, void (proto::Figure::*)(bool), const char *>>{
             {"--transparent", &proto::Figure::set_transparent, "Leave out the background"},
             {"--attributes", &proto::Figure::set_attributes, "Show attributes on the cards"},
             {"--every-node", &proto::Figure::set_every_node,
              "Also draw arithmetic on constants and sizes, and quantisation"},
             {"--names", &proto::Figure::set_names, "Show the nodes' names"},
             {"--no-weights", &proto::Figure::set_no_weights, "Leave out weights and constants"},
             {"--no-shapes", &proto::Figure::set_no_shapes, "Leave out the shapes on the wires"},
             {"--repeats-once", &proto::Figure::set_repeats_once,
              "Draw only the first of equal layers"}})
        parser.add_flag_callback(name, [&figure, set] { (figure.*set)(true); }, help);
}

CommandAction declareRender(CLI::App &parser)
{
    const auto options = std::make_shared<RenderOptions>();
    addModelArgument(parser, options->model);
    parser
        .add_option("-o,--output-file", options->output,
                    "The .svg, .png, .pdf or .html file to write")
        ->required()
        ->type_name("FILE");
    parser
        .add_option("--figure", options->figureFile,
                    "Draw this saved figure; other options add to it")
        ->type_name("FILE");
    parser.add_option("--save-figure", options->savedFigure, "Save the options as a figure")
        ->type_name("FILE");
    addContentOptions(parser, options->figure);
    parser.add_option("--diff", options->other, "Colour what differs from this older model")
        ->type_name("OTHER");
    options->sizes.addTo(parser);
    addLookOptions(parser, options->figure);
    return [options] { return runRender(*options); };
}

} // namespace

const Command renderCommand{
    "render", "Draw a figure as SVG, PNG, PDF or a web page, with no display",
    "  onnxsmith render model.onnx -o graph.svg\n"
    "  onnxsmith render model.onnx --select 'name:/encoder/layers.0/*' "
    "--expand all -o layer.png --scale 2\n"
    "  onnxsmith render model.onnx --width 17cm --caption 'Our network' -o figure.pdf",
    declareRender};

} // namespace smith
