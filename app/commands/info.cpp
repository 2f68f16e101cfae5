#include "app/commands/commands.h"

#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/values/type_text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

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
    for (const auto &[location, file] : opened.storage.dataFiles)
        dataFiles.append(
            QJsonObject{{"location", jsonText(location)}, {"readable", !file->fault()}});
    return {{"ir_version", qint64{model.proto().ir_version()}},
            {"producer", jsonText(describeProducer(model))},
            {"opsets", opsets},
            {"nodes", static_cast<qint64>(countNodes(model))},
            {"functions", static_cast<qint64>(model.functions.size())},
            {"inputs", valuesAsJson(realInputs(*model.graph))},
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
    printLine(std::format("\n{}", title));
    printTable(rows, "  ");
}

void printInfo(const OpenedModel &opened)
{
    using Cells = std::vector<std::string>;
    const Model &model = *opened.model;
    std::vector<Cells> facts;
    for (const auto &[name, value] : modelFacts(model))
        facts.push_back({name, value});
    printTable(facts);
    const auto valueCells = [](const Ref<ValueInfo> &value) {
        return Cells{printable(value->name()), formatType(value->proto().type())};
    };
    printSection("Inputs", realInputs(*model.graph), valueCells);
    printSection("Outputs", model.graph->outputs, valueCells);
    printSection("Metadata", model.proto().metadata_props(), [](const auto &entry) {
        return Cells{printable(entry.key()), printable(elided(entry.value(), 100))};
    });
    printSection("Data files", opened.storage.dataFiles, [](const auto &entry) {
        const DataFile &file = *entry.second;
        return Cells{printable(entry.first), file.fault().value_or(byteSize(file.stamp.size))};
    });
}

Result<ExitStatus> runInfo(const ReportOptions &options)
{
    TRY_ASSIGN(const OpenedModel *opened, openForCommand(options.model));
    if (options.isJson)
        printJson(infoAsJson(*opened));
    else
        printInfo(*opened);
    return ExitStatus::Done;
}

} // namespace

const Command infoCommand{"info", "Summarise a model",
                          "  onnxsmith info model.onnx\n"
                          "  onnxsmith info model.onnx --json",
                          [](CLI::App &parser) { return declareReport(parser, runInfo); }};

} // namespace smith
