#include "app/commands/commands.h"
#include "core/analysis/query/find_tensor.h"
#include "core/base/text.h"
#include "core/io/tensor_file.h"
#include "core/model/literals/cell_text.h"
#include "core/model/tensor/statistics.h"
#include "core/model/tensor/tensor_place.h"
#include "core/model/tensor/type_text.h"

#include <QByteArrayView>
#include <QJsonObject>
#include <QJsonValue>

namespace smith {
namespace {

constexpr std::uint64_t mostPrintedValues = 32;

struct TensorOptions : ReportOptions
{
    std::string name;
    std::string exported;
};

void printTensorAsJson(const TensorData &data, const std::optional<Statistics> &statistics)
{
    QJsonObject object{{"type", jsonText(formatType(data.type->code, data.dims))},
                       {"elements", static_cast<qint64>(data.count())},
                       {"sparse", data.nonZeros != nullptr}};
    const Statistics found = statistics.value_or(Statistics());
    const auto real = [&](double value) {
        return found.finite > 0 ? QJsonValue(value) : QJsonValue();
    };
    const auto extreme = [&](const std::string &text, double value) {
        bool fits = false;
        const qint64 integer = QByteArrayView(text).toLongLong(&fits);
        return fits && data.type->isInteger() ? QJsonValue(integer) : real(value);
    };
    object["min"] = extreme(found.lowestText, found.range.lowest);
    object["max"] = extreme(found.highestText, found.range.highest);
    object["mean"] = real(found.mean);
    object["std"] = real(found.deviation);
    object["zeros"] = static_cast<qint64>(found.zeros);
    object["nans"] = static_cast<qint64>(found.nans);
    object["infs"] = static_cast<qint64>(found.infinities);
    printJson(object);
}

Result<> printTensor(const TensorPlace &place, const TensorData &data,
                     const std::optional<Statistics> &statistics)
{
    std::vector<std::vector<std::string>> rows{{"Type", formatType(place.tensor)},
                                               {"Elements", grouped(data.count())},
                                               {"Size", byteSize(sizeOf(place.tensor).bytes)}};
    if (statistics) {
        for (const auto &[name, value] : describeStatistics(*data.type, *statistics))
            rows.push_back({name, value});
    }
    TRY_ASSIGN(const auto cells, readCells(data, 0, std::min(data.count(), mostPrintedValues)));
    const auto shown = [&](const std::string &cell) {
        return data.strings && !cell.starts_with('"') ? inQuotes(elided(cell, 60))
                                                      : elided(cell, 60);
    };
    rows.push_back(
        {"Values", joined(cells, ", ", shown) + (data.count() > cells.size() ? ", …" : "")});
    printTable(rows);
    return {};
}

Result<> reportTensor(const TensorOptions &options, const OpenedModel &opened,
                      const TensorPlace &place)
{
    TRY_ASSIGN(const TensorData data, dataOf(place.tensor));
    if (!options.exported.empty()) {
        TRY(writeTensorFile({data, place.name}, options.exported, opened.storage));
        if (!options.isJson)
            return {};
    }
    std::optional<Statistics> statistics;
    if (data.bytes) {
        TRY_ASSIGN(statistics, statisticsOf(data));
    }
    if (!options.isJson)
        return printTensor(place, data, statistics);
    printTensorAsJson(data, statistics);
    return {};
}

CommandAction declareTensor(CLI::App &parser)
{
    const auto options = std::make_shared<TensorOptions>();
    addModelArgument(parser, options->model);
    parser.add_option("NAME", options->name, "An initializer, or a Constant's output")
        ->required()
        ->type_name("");
    addJsonFlag(parser, options->isJson);
    parser.add_option("--export", options->exported, "Write it as .npy, .pb or .csv")
        ->type_name("FILE");
    return [options]() -> Result<ExitStatus> {
        TRY_ASSIGN(const OpenedModel opened, openModel(options->model));
        const auto place = findTensor(*opened.model, options->name);
        if (!place)
            return failIn(printable(options->model), place.error());
        if (const auto reported = reportTensor(*options, opened, *place); !reported)
            return failIn(printable(place->name), reported.error());
        return ExitStatus::Done;
    };
}

} // namespace

const Command tensorCommand{"tensor", "Show the statistics of a weight, or export it",
                            "  onnxsmith tensor model.onnx fc.weight\n"
                            "  onnxsmith tensor model.onnx fc.weight --export weight.npy",
                            declareTensor};

} // namespace smith
