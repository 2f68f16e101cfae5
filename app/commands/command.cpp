#include "app/commands/command.h"

#include "core/base/text.h"
#include "core/transform/catalog/catalog.h"

#include <QJsonDocument>

#include <cstdio>

namespace smith {
namespace {

std::size_t columnsOf(std::string_view text)
{
    return static_cast<std::size_t>(QString::fromUtf8(text).size());
}

} // namespace

void printLine(std::string_view text)
{
    std::cout << withControlsEscaped(text) << '\n';
}

void printJson(const QJsonValue &value)
{
    std::cout << withControlsEscaped(value.toJson().toStdString());
}

void printMessage(std::string_view text)
{
    std::cerr << "onnxsmith: " << withControlsEscaped(text) << '\n';
}

QJsonValue jsonText(std::string_view text)
{
    return QString::fromUtf8(text);
}

void printTable(const std::vector<std::vector<std::string>> &rows, std::string_view indent)
{
    std::vector<std::size_t> widths;
    for (const auto &row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], columnsOf(row[column]));
    }
    for (const auto &row : rows) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column)
            line += row[column] + std::string(widths[column] - columnsOf(row[column]) + 2, ' ');
        printLine(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

void addModelArgument(CLI::App &parser, std::string &path)
{
    parser.add_option("MODEL", path, "The model: .onnx, .textproto, .json or .onnxtxt")
        ->required()
        ->type_name("");
}

CLI::Option *addNodesArgument(CLI::App &parser, std::string &query)
{
    return parser.add_option("NODES", query, std::string(nodesHelp))->required()->type_name("");
}

void addJsonFlag(CLI::App &parser, bool &isJson)
{
    parser.add_flag("--json", isJson, "Print JSON");
}

CLI::Option *addChoice(CLI::App &parser, const std::string &name, std::string &value,
                       const std::vector<std::string> &choices)
{
    return parser.add_option(name, value)
        ->transform(CLI::IsMember(choices, CLI::ignore_case))
        ->type_name("")
        ->capture_default_str();
}

} // namespace smith
