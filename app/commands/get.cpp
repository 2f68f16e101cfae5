#include "app/commands/commands.h"
#include "core/analysis/parameters/parameter_text.h"
#include "core/analysis/query/query.h"
#include "core/base/text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

struct GetOptions
{
    std::string model;
    std::string nodes;
    std::optional<std::string> parameter;
    bool isJson = false;
};

Result<std::vector<Parameter>> chosenParameters(const GraphIndex &index, NodeId node,
                                                const std::optional<std::string> &name)
{
    if (!name)
        return listParameters(index, node);
    TRY_ASSIGN(const Parameter parameter, findParameter(index, node, *name));
    if (parameter.state == Parameter::State::Computed) {
        return fail(ErrorCode::Refused, "{}: {}", printable(*name),
                    whyNotEditable(parameter).value_or(""));
    }
    if (!parameter.value && parameter.state != Parameter::State::Reference) {
        return fail(ErrorCode::NoMatch, "{}: {}", printable(*name),
                    parameter.fault.value_or("it is not set, and has no default"));
    }
    TRY(formatParameter(parameter));
    return std::vector{parameter};
}

QJsonObject parameterAsJson(const Parameter &parameter)
{
    QJsonObject object{{"name", jsonText(parameter.name)},
                       {"type", jsonText(parameterTypeName(parameter))},
                       {"kind", parameter.slot ? "input" : "attribute"},
                       {"set", parameter.state != Parameter::State::Absent},
                       {"required", parameter.isRequired}};
    const auto text = formatParameter(parameter);
    object["value"] = text && !text->empty() ? jsonText(*text) : QJsonValue();
    if (!text || parameter.fault)
        object["problem"] = jsonText(text ? parameter.fault.value_or("") : text.error().message);
    return object;
}

std::vector<std::string> parameterAsRow(const Parameter &parameter)
{
    const auto text = formatParameter(parameter);
    std::string value = text ? elided(*text, 72) : formatted("({})", text.error().message);
    if (parameter.state == Parameter::State::Absent)
        value += parameter.value ? "  (default)" : "(not set)";
    if (parameter.fault)
        value += formatted("  ({})", *parameter.fault);
    return {printable(parameter.name), parameterTypeName(parameter), value};
}

Result<ExitStatus> runGet(const GetOptions &options)
{
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    const Model &model = *opened.model;
    const auto paths = selectNodes(model, options.nodes);
    if (!paths)
        return failIn(printable(options.model), paths.error());

    const GraphIndex index(model);
    QJsonArray nodes;
    std::vector<std::vector<std::string>> values;
    for (const NodePath &path : *paths) {
        const Node &node = nodeAt(model, path);
        const std::string label = nodeLabel(model, path);
        const auto parameters = chosenParameters(index, index.nodeAt(path), options.parameter);
        if (!parameters)
            return failIn(formatted("{}: {}", printable(options.model), label), parameters.error());
        if (options.isJson) {
            QJsonArray list;
            for (const Parameter &parameter : *parameters)
                list.append(parameterAsJson(parameter));
            nodes.append(QJsonObject{{"name", jsonText(node.name())},
                                     {"op", jsonText(node.op())},
                                     {"parameters", list}});
        } else if (options.parameter) {
            const std::string text = formatParameter(parameters->front()).value_or("");
            values.push_back(paths->size() == 1 ? std::vector{text} : std::vector{label, text});
        } else {
            printLine(formatted("{}  ({})", label, printable(node.op())));
            printTable(*parameters | std::views::transform(parameterAsRow) |
                           std::ranges::to<std::vector>(),
                       "  ");
        }
    }
    if (options.isJson)
        printJson(nodes);
    printTable(values);
    return ExitStatus::Done;
}

CommandAction declareGet(CLI::App &parser)
{
    const auto options = std::make_shared<GetOptions>();
    addModelArgument(parser, options->model);
    addNodesArgument(parser, options->nodes);
    parser.add_option("PARAM", options->parameter, "Print only this one's value, in full")
        ->type_name("");
    addJsonFlag(parser, options->isJson);
    return [options] { return runGet(*options); };
}

} // namespace

const Command getCommand{"get", "Show a node's attributes and constant inputs",
                         "  onnxsmith get model.onnx /stem/Conv\n"
                         "  onnxsmith get model.onnx op:Slice ends",
                         declareGet};

} // namespace smith
