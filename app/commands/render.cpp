#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "app/gui.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/picture/diagram/collapsed_diagram.h"
#include "ui/canvas/marks.h"
#include "ui/pictures/picture.h"

#include <future>

namespace smith {
namespace {

struct RenderOptions
{
    std::string model;
    std::string output;
    std::string nodes;
    std::string other;
    std::vector<std::string> expansions;
    std::string theme = "light";
    std::string scale = "1";
    std::string direction = "down";
    bool isTransparent = false;
    bool hidesWeights = false;
    SceneOptions scene;
    SizesOption sizes;
};

Result<double> parseScale(const std::string &text)
{
    const auto bits = parseLoneElement(float32Type(), trimmed(text));
    const double scale = bits ? elementAsDouble(float32Type(), *bits) : 0;
    if (scale >= 0.01F && scale <= 100)
        return scale;
    return fail(ErrorCode::Usage, "--scale {} is not a number from 0.01 to 100", printable(text));
}

Result<OpenGroups> chooseGroups(const Diagram &diagram, std::span<const std::string> expansions)
{
    OpenGroups open = expansions.empty() ? initialGroups(diagram) : OpenGroups();
    for (const std::string &name : expansions) {
        if (name == "all")
            return allGroups(diagram);
        if (name == "modules") {
            open.merge(moduleGroups(diagram));
            continue;
        }
        const std::vector<Index> groups = findGroups(diagram, name);
        for (const Index group : groups)
            openUpTo(diagram, group, open);
        if (!groups.empty() || name == "none")
            continue;
        const auto names = diagram.groups | std::views::drop(1) |
                           std::views::transform(&Diagram::Group::name) |
                           std::ranges::to<std::vector>();
        return fail(ErrorCode::NoMatch, "no group is named {}; {}", inQuotes(name),
                    names.empty()
                        ? "this graph has none"
                        : formatted("did you mean {}?", inQuotes(nearestWord(name, names))));
    }
    return open;
}

// Only the groups that a few differences are in; many would unfold everything.
void openDifferences(const Diagram &diagram, const ModelDiff &diff, OpenGroups &open)
{
    constexpr std::size_t mostOpened = 12;
    std::set<Index> groups;
    for (const Difference &difference : diff.differences) {
        if (const auto card = diagram.cardOfNode.find(difference.node);
            card != diagram.cardOfNode.end())
            groups.insert(diagram.cards[card->second].group);
    }
    if (groups.size() > mostOpened)
        return;
    for (const Index group : groups)
        openUpTo(diagram, group, open);
}

Result<ExitStatus> runRender(RenderOptions options)
{
    TRY_ASSIGN(const PictureFormat format, pictureFormatOf(options.output));
    TRY_ASSIGN(const double scale, parseScale(options.scale));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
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
    auto pending = std::async(std::launch::async, [&] { return analyze(opened.model); });
    TRY_ASSIGN(Ref<Diagram> diagram,
               options.nodes.empty()
                   ? std::make_shared<const Diagram>(buildDiagram(model, {}))
                   : selectNodes(*model, options.nodes).and_then([&](const auto &nodes) {
                         return diagramOfNodes(model, nodes);
                     }));
    TRY_ASSIGN(const Ref<SizeView> view, options.sizes.viewOf(opened.model));
    TRY_ASSIGN(const Ref<Analysis> analysis, pending.get());
    if (!analysis->isComplete)
        printMessage(analysis->problems.back().message);
    Assessment assessment = assess(analysis, *analysis);
    addSizeProblems(assessment, *view);
    absl::flat_hash_set<RecordId> notable;
    for (const Problem &problem : assessment.problems)
        notable.insert(problem.subject.node);
    for (const Difference &difference :
         diff ? std::span(diff->differences) : std::span<Difference>())
        notable.insert(difference.node);
    if (!options.scene.showsEveryNode && !std::ranges::contains(options.expansions, "all"))
        diagram = collapsedDiagram(diagram, notable);
    TRY_ASSIGN(OpenGroups open, chooseGroups(*diagram, options.expansions));
    if (diff && options.expansions.empty())
        openDifferences(*diagram, *diff, open);
    options.scene.flow = options.direction == "right" ? Flow::LeftRight : Flow::TopDown;
    options.scene.showsWeights = !options.hidesWeights;
    const TextWidths widths;
    const Ref<Scene> scene = buildScene(diagram, std::move(open), options.scene, widths);

    Marks marks = assessmentMarks(*scene, &assessment);
    marks.analysis = view->shapesOr(analysis);
    if (diff)
        addOverlay(*scene, overlayOf(*diff, true), marks);
    TRY_ASSIGN(const std::string bytes,
               renderPicture(*scene, marks, paintedBounds(*scene, marks),
                             {format, options.theme == "dark", options.isTransparent, scale}));
    TRY(writePicture(bytes, options.output, sources));
    return ExitStatus::Done;
}

CommandAction declareRender(CLI::App &parser)
{
    const auto options = std::make_shared<RenderOptions>();
    addModelArgument(parser, options->model);
    parser.add_option("-o,--output-file", options->output, "The .svg, .png or .pdf file to write")
        ->required()
        ->type_name("FILE");
    parser.add_option("--select", options->nodes, "Draw only these nodes")->type_name("NODES");
    parser
        .add_option("--expand", options->expansions,
                    "Groups to open; without it, as many as fit a screen")
        ->allow_extra_args(false)
        ->type_name("all|modules|none|GROUP");
    parser.add_option("--diff", options->other, "Colour what differs from this older model")
        ->type_name("OTHER");
    addChoice(parser, "--theme", options->theme, {"light", "dark"});
    addChoice(parser, "--direction", options->direction, {"down", "right"});
    parser.add_option("--scale", options->scale)->type_name("N")->capture_default_str();
    options->sizes.addTo(parser);
    parser.add_flag("--transparent", options->isTransparent, "Leave out the background");
    parser.add_flag("--attributes", options->scene.showsAttributes, "Show attributes on the cards");
    parser.add_flag("--every-node", options->scene.showsEveryNode,
                    "Also draw arithmetic on constants and sizes, and quantisation");
    parser.add_flag("--names", options->scene.showsNames, "Show the nodes' names");
    parser.add_flag("--no-weights", options->hidesWeights, "Leave out weights and constants");
    return [options] { return runRender(*options); };
}

} // namespace

const Command renderCommand{"render", "Draw the graph as SVG, PNG or PDF, with no display",
                            "  onnxsmith render model.onnx -o graph.svg\n"
                            "  onnxsmith render model.onnx --select 'name:/encoder/layers.0/*' "
                            "--expand all -o layer.png --scale 2",
                            declareRender};

} // namespace smith
