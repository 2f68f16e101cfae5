#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "core/analysis/analysis.h"
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

struct ShownValue
{
    std::string_view name;
    std::string type;
    std::string contents;
    bool isUnverified = false;
};

std::vector<ShownValue> mainGraphValues(const Analysis &analysis)
{
    const Graph &graph = *analysis.model->graph;
    std::vector<ShownValue> values;
    const auto add = [&](std::string_view name, ValueSlot slot) {
        const auto [inferred, provenance] = analysis.value(slot);
        if (!name.empty())
            values.push_back(inferred != nullptr ? ShownValue{name, inferred->text,
                                                              inferred->contents, provenance != 0}
                                                 : ShownValue{name, "?"});
    };
    for (const auto &[index, input] : graph.inputs | std::views::enumerate) {
        if (positionsNamed(graph.initializers, input->name()).empty())
            add(input->name(), {graph.id, static_cast<std::size_t>(index)});
    }
    for (const Ref<Tensor> &weight : graph.initializers)
        values.push_back({weight->name(), formatType(*weight)});
    for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
        values.push_back({weight->name(), formatType(*weight)});
    for (const Ref<Node> &node : graph.nodes) {
        for (const auto &[index, name] : node->proto().output() | std::views::enumerate)
            add(name, {node->id, static_cast<std::size_t>(index)});
    }
    return values;
}

void printShapesAsJson(std::vector<ShownValue> values)
{
    // QJsonObject is a sorted array, so any other order takes quadratic time.
    std::ranges::sort(values, {}, &ShownValue::name);
    QJsonObject types;
    QJsonArray unverified;
    for (const ShownValue &value : values) {
        types.insert(QString::fromUtf8(value.name), jsonText(value.type));
        if (value.isUnverified)
            unverified.append(jsonText(value.name));
    }
    printJson(QJsonObject{{"values", types}, {"unverified", unverified}});
}

Result<ExitStatus> runShapes(const ReportOptions &options, const SizesOption &sizes)
{
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const Ref<Analysis> analysis,
               sizes.assignments.empty()
                   ? analyze(opened.model)
                   : sizes.viewOf(opened.model).transform([](const Ref<SizeView> &view) {
                         return view->analysis;
                     }));
    if (!analysis->isComplete)
        return fail(ErrorCode::Refused, "{}: {}", printable(options.model),
                    analysis->problems.back().message);
    const std::vector<ShownValue> values = mainGraphValues(*analysis);
    if (options.isJson) {
        printShapesAsJson(values);
    } else {
        std::vector<std::vector<std::string>> rows;
        for (const ShownValue &value : values) {
            rows.push_back({printable(value.name),
                            value.type + (value.contents.empty() ? "" : " = " + value.contents) +
                                (value.isUnverified ? "  (unverified)" : "")});
        }
        printTable(rows);
    }
    if (!analysis->conflicts.empty() ||
        std::ranges::contains(analysis->problems, Severity::Error, &Problem::severity))
        printMessage("the model has problems, so some shapes may be missing; see onnxsmith check");
    return ExitStatus::Done;
}

CommandAction declareShapes(CLI::App &parser)
{
    const auto options = std::make_shared<ReportOptions>();
    const auto sizes = std::make_shared<SizesOption>();
    addModelArgument(parser, options->model);
    addJsonFlag(parser, options->isJson);
    sizes->addTo(parser);
    return [options, sizes] { return runShapes(*options, *sizes); };
}

} // namespace

const Command shapesCommand{"shapes", "Infer the type and shape of every value of the main graph",
                            "  onnxsmith shapes model.onnx\n"
                            "  onnxsmith shapes model.onnx --json",
                            declareShapes};

} // namespace smith
