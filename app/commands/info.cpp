#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "core/analysis/operation_count.h"
#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

// Counting takes shape inference, for which a summary of a larger model should not wait.
constexpr std::size_t mostNodesCountedUnasked = 10'000;

struct InfoOptions : ReportOptions
{
    bool countsAlways = false;
    SizesOption sizes;
};

struct Totals
{
    TensorSize weights;
    Ref<SizeView> view;
    Ref<RunCost> cost;

    std::size_t uncountedNodes() const
    {
        return static_cast<std::size_t>(std::ranges::distance(
            cost->operations.uncounted | std::views::values | std::views::join));
    }
};

std::string describeOperations(const Totals &totals)
{
    if (!totals.cost)
        return "not counted in a model this large; add --macs";
    std::string text = roundedCount(totals.cost->operations.total);
    if (!totals.view->sizes.empty())
        text += " with " + elided(totals.view->describeNumbers(), 120);
    if (const std::size_t missing = totals.uncountedNodes(); missing > 0)
        text += formatted("; {} could not be counted", counted(missing, "node"));
    return text;
}

QJsonArray valuesAsJson(const auto &values)
{
    QJsonArray list;
    for (const Ref<ValueInfo> &value : values) {
        list.append(QJsonObject{{"name", jsonText(value->name())},
                                {"type", jsonText(formatType(value->proto().type()))}});
    }
    return list;
}

QJsonObject infoAsJson(const OpenedModel &opened)
{
    const Model &model = *opened.model;
    QJsonObject opsets;
    for (const auto &opset : model.proto().opset_import())
        opsets[QString::fromStdString(opset.domain())] = qint64{opset.version()};
    QJsonObject metadata;
    for (const auto &entry : model.proto().metadata_props())
        metadata[QString::fromStdString(entry.key())] = jsonText(entry.value());
    QJsonArray dataFiles;
    for (const auto &[named, file] : opened.storage.dataFiles)
        dataFiles.append(
            QJsonObject{{"location", jsonText(named->location)}, {"readable", !file->fault()}});
    return {{"ir_version", qint64{model.proto().ir_version()}},
            {"producer", jsonText(describeProducer(model))},
            {"opsets", opsets},
            {"nodes", static_cast<qint64>(countNodes(model))},
            {"functions", static_cast<qint64>(model.functions.size())},
            {"inputs", valuesAsJson(realInputs(*model.graph))},
            {"weight_inputs", valuesAsJson(weightInputs(*model.graph))},
            {"outputs", valuesAsJson(model.graph->outputs)},
            {"metadata", metadata},
            {"data_files", dataFiles}};
}

void printSection(std::string_view title, const auto &items, const auto &cellsOf)
{
    std::vector<std::vector<std::string>> rows;
    for (const auto &item : items)
        rows.push_back(cellsOf(item));
    if (rows.empty())
        return;
    printLine(formatted("\n{}", title));
    printTable(rows, "  ");
}

void printInfo(const OpenedModel &opened, const Totals &totals)
{
    using Cells = std::vector<std::string>;
    const Model &model = *opened.model;
    std::vector<Cells> facts;
    for (const auto &[name, value] : modelFacts(model))
        facts.push_back({name, value});
    facts.push_back({"Parameters", grouped(totals.weights.elements)});
    facts.push_back({"Weights", byteSize(totals.weights.bytes)});
    facts.push_back({"Multiply-accumulates", describeOperations(totals)});
    if (totals.cost) {
        facts.push_back({"Peak memory", totals.cost->describePeak() + ", without weights"});
        if (!totals.view->needs.empty())
            facts.push_back({"Sizes", elided(joined(totals.view->describeNeeds(), "; "), 300)});
    }
    printTable(facts);
    const auto valueCells = [](const Ref<ValueInfo> &value) {
        return Cells{printable(value->name()), formatType(value->proto().type())};
    };
    printSection("Inputs", realInputs(*model.graph), valueCells);
    if (const auto weights = weightInputs(*model.graph); !weights.empty())
        printLine(formatted("  and {} that a caller may override: {}",
                            counted(weights.size(), "weight"), listNames(weights, 200)));
    printSection("Outputs", model.graph->outputs, valueCells);
    printSection("Metadata", model.proto().metadata_props(), [](const auto &entry) {
        return Cells{printable(entry.key()), printable(elided(entry.value(), 100))};
    });
    printSection("Data files", opened.storage.dataFiles, [](const auto &entry) {
        const DataFile &file = *entry.second;
        return Cells{printable(entry.first->location),
                     file.fault().value_or(byteSize(file.stamp.size))};
    });
}

Result<ExitStatus> runInfo(const InfoOptions &options)
{
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    const Model &model = *opened.model;
    Totals totals{totalWeights(model)};
    if (options.countsAlways || !options.sizes.assignments.empty() ||
        model.graph->nodes.size() <= mostNodesCountedUnasked) {
        TRY_ASSIGN(totals.view, options.sizes.viewOf(opened.model));
        TRY_ASSIGN(totals.cost, costAt(*totals.view));
    }
    if (!options.isJson) {
        printInfo(opened, totals);
        return ExitStatus::Done;
    }
    QJsonObject object = infoAsJson(opened);
    object["parameters"] = static_cast<qint64>(totals.weights.elements);
    object["weight_bytes"] = static_cast<qint64>(totals.weights.bytes);
    object["macs"] = totals.cost ? totals.cost->operations.total : QJsonValue();
    object["macs_uncounted"] =
        totals.cost ? static_cast<qint64>(totals.uncountedNodes()) : QJsonValue();
    object["peak_bytes"] = totals.cost ? static_cast<qint64>(totals.cost->peakBytes) : QJsonValue();
    object["peak_uncounted"] =
        totals.cost ? static_cast<qint64>(totals.cost->unsizedValues) : QJsonValue();
    printJson(object);
    return ExitStatus::Done;
}

CommandAction declareInfo(CLI::App &parser)
{
    const auto options = std::make_shared<InfoOptions>();
    addModelArgument(parser, options->model);
    addJsonFlag(parser, options->isJson);
    options->sizes.addTo(parser);
    parser.add_flag("--macs", options->countsAlways,
                    "Count multiply-accumulates also past 10,000 nodes");
    return [options] { return runInfo(*options); };
}

} // namespace

const Command infoCommand{"info", "Summarise a model",
                          "  onnxsmith info model.onnx\n"
                          "  onnxsmith info model.onnx --json",
                          declareInfo};

} // namespace smith
