// What a command is, and what the commands share: output and common arguments.
#pragma once

#include "core/io/reader.h"
#include "core/transform/framework/apply.h"

#include <QJsonValue>

#include <CLI/CLI.hpp>

namespace smith {

/// What a command ends with when it has no error to print.
enum class ExitStatus : std::uint8_t { Done = 0, Negative = 1, Trouble = 2 };

using CommandAction = std::function<Result<ExitStatus>()>;

struct Command
{
    std::string_view name;
    std::string_view summary;
    std::string examples;
    /// Declares the arguments, and returns what to do once they are parsed.
    std::function<CommandAction(CLI::App &parser)> declare;
};

void printLine(std::string_view text);
void printJson(const QJsonValue &value);
/// To standard error, after the program's name.
void printMessage(std::string_view text);
QJsonValue jsonText(std::string_view text);

/// Rows of cells, with the columns aligned.
void printTable(const std::vector<std::vector<std::string>> &rows, std::string_view indent = {});

void addModelArgument(CLI::App &parser, std::string &path);
CLI::Option *addNodesArgument(CLI::App &parser, std::string &query);
/// A positional argument that has to be given: one string, or a list of them.
CLI::Option *addRequired(CLI::App &parser, const std::string &name, auto &value,
                         const std::string &description)
{
    return parser.add_option(name, value, description)->required()->type_name("");
}
void addJsonFlag(CLI::App &parser, bool &isJson);
CLI::Option *addChoice(CLI::App &parser, const std::string &name, std::string &value,
                       const std::vector<std::string> &choices);

/// For a command that takes `MODEL [--json]`.
struct ReportOptions
{
    std::string model;
    bool isJson = false;
};

} // namespace smith
