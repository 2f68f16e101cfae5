#include "app/commands/commands.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

// "function F", "then_branch of If_0", or empty in the main graph.
std::string describeScope(const Model &model, const GraphPath &graph)
{
    if (!graph.steps.empty()) {
        const NodePath owner = graph.owner();
        return formatted(
            "{} of {}",
            printable(nodeAt(model, owner).attributes[graph.steps.back().attribute]->name()),
            nodeLabel(model, owner));
    }
    return graph.function
               ? "function " + printable(model.functions[*graph.function]->proto().name())
               : "";
}

void printMatches(const Model &model, std::span<const NodePath> paths, bool isJson)
{
    QJsonArray list;
    std::vector<std::vector<std::string>> rows;
    for (const NodePath &path : paths) {
        const Node &node = nodeAt(model, path);
        const std::string scope = describeScope(model, path.graph);
        if (isJson) {
            list.append(QJsonObject{{"name", jsonText(node.name())},
                                    {"op", jsonText(node.op())},
                                    {"query", jsonText(nodeLabel(model, path))},
                                    {"scope", jsonText(scope)}});
        } else {
            rows.push_back(
                {nodeLabel(model, path), printable(node.op()), scope.empty() ? "" : "in " + scope});
        }
    }
    if (isJson)
        printJson(list);
    else
        printTable(rows);
}

CommandAction declareFind(CLI::App &parser)
{
    struct Options
    {
        std::string model;
        std::string query;
        bool isJson = false;
    };
    const auto options = std::make_shared<Options>();
    addModelArgument(parser, options->model);
    parser
        .add_option("QUERY", options->query,
                    "Terms that must all hold: part of a name or operator, at:12, out:VALUE, "
                    "op:Conv, name:GLOB, attr:mode=linear")
        ->required()
        ->type_name("");
    addJsonFlag(parser, options->isJson);
    return [options]() -> Result<ExitStatus> {
        TRY_ASSIGN(const OpenedModel opened, openModel(options->model));
        TRY_ASSIGN(const auto paths, findNodes(*opened.model, options->query));
        printMatches(*opened.model, paths, options->isJson);
        if (paths.empty()) {
            return fail(ErrorCode::NoMatch,
                        "{}: no node matches {}; try part of a name, op:Conv*, name:GLOB, "
                        "out:VALUE or attr:NAME=VALUE",
                        printable(options->model), printable(options->query));
        }
        return ExitStatus::Done;
    };
}

} // namespace

const Command findCommand{"find", "List matching nodes, in subgraphs and functions too",
                          "  onnxsmith find model.onnx attention\n"
                          "  onnxsmith find model.onnx 'op:Conv attr:strides=2,2'",
                          declareFind};

} // namespace smith
