#include "app/commands/commands.h"
#include "app/gui.h"
#include "core/base/system/process.h"
#include "core/base/text.h"
#include "ui/pictures/picture_decoder.h"

#include <QLoggingCategory>

namespace smith {
namespace {

ExitStatus statusOf(ErrorCode code)
{
    const bool isRefusal = code == ErrorCode::BadValue || code == ErrorCode::NoMatch ||
                           code == ErrorCode::Refused || code == ErrorCode::OtherShape ||
                           code == ErrorCode::Lossy || code == ErrorCode::Unproven ||
                           code == ErrorCode::SharedCache;
    return isRefusal ? ExitStatus::Negative : ExitStatus::Trouble;
}

std::string overview()
{
    std::string text = "COMMANDS:\n";
    for (const Command &command : allCommands())
        text += formatted("  {:<13}{}\n", command.name, command.summary);
    return text + "\nEXAMPLES:\n"
                  "  onnxsmith model.onnx\n"
                  "  onnxsmith find model.onnx op:Slice\n"
                  "  onnxsmith set model.onnx /head/Slice ends=5 -o out.onnx\n"
                  "  onnxsmith set --help\n\n"
                  "Exit status: 0 done; 1 refused, or errors found; 2 bad usage, or a file that "
                  "cannot be read or written.";
}

// Returns whether there is work to do: --help and --version are done by now.
Result<bool> parse(CLI::App &parser, std::vector<std::string> arguments,
                   const std::string &epilogue)
{
    std::ranges::reverse(arguments);
    // CLI11 would take these numbers for options. A space before one changes nothing else.
    for (std::string &argument : arguments) {
        if (const std::string start = lowered(argument.substr(0, 4));
            start == "-inf" || start == "-nan" || start.starts_with("-."))
            argument.insert(0, " ");
    }
    try {
        parser.parse(arguments);
    } catch (const CLI::CallForHelp &) {
        // Not as a footer, whose lines CLI11 would reflow.
        printLine(formatted("{}\n\n{}", trimmed(parser.help()), epilogue));
        return false;
    } catch (const CLI::CallForVersion &version) {
        printLine(version.what());
        return false;
    } catch (const CLI::Success &) {
        return false;
    } catch (const CLI::ParseError &error) {
        return fail(ErrorCode::Usage, "{}; see {} --help", printable(error.what()),
                    parser.get_name());
    }
    return true;
}

Result<ExitStatus> execute(const Command &command, std::vector<std::string> arguments)
{
    CLI::App parser(std::string(command.summary), formatted("onnxsmith {}", command.name));
    const CommandAction action = command.declare(parser);
    TRY_ASSIGN(const bool hasWork,
               parse(parser, std::move(arguments), formatted("EXAMPLES:\n{}", command.examples)));
    return hasWork ? action() : ExitStatus::Done;
}

Result<ExitStatus> run(const std::vector<std::string> &arguments)
{
    const std::string first = arguments.empty() ? "-" : arguments.front();
    if (const auto command = findCommandNamed(first))
        return execute(*command, {arguments.begin() + 1, arguments.end()});
    std::vector<std::string> names;
    for (const Command &command : allCommands())
        names.emplace_back(command.name);
    if (!first.starts_with('-') && first.find_first_of("./") == std::string::npos &&
        !stampOf(first)) {
        return fail(ErrorCode::Usage,
                    "{} is neither a command nor a file; did you mean {}? See onnxsmith --help",
                    inQuotes(first), nearestWord(first, names));
    }

    if (arguments.size() > 1 && std::ranges::contains(names, arguments[1]) &&
        !stampOf(arguments[1]))
        return fail(ErrorCode::Usage, "the command comes first: onnxsmith {} {}", arguments[1],
                    printable(first));

    CLI::App parser("Onnxsmith views and edits ONNX models.", "onnxsmith");
    std::vector<std::string> models;
    parser.usage("onnxsmith [MODEL...]\nonnxsmith COMMAND ARGUMENT...");
    parser.add_option("MODEL", models, "Open these in the window")->type_name("");
    parser.set_version_flag("--version",
                            "onnxsmith " ONNXSMITH_VERSION "\nONNX Runtime " RUNTIME_VERSION);
    TRY_ASSIGN(const bool hasWork, parse(parser, arguments, overview()));
    return hasWork ? runWindow(models) : ExitStatus::Done;
}

} // namespace
} // namespace smith

int main(int argc, char **argv)
try {
    using namespace smith;
    surviveFileSizeLimit();
    pictureDecoder = decodePicture;
    // A damaged picture gets a message of our own, which names the file.
    QLoggingCategory::setFilterRules("qt.gui.imageio*=false\nqt.imageformats*=false");
    const Result<ExitStatus> outcome = run({argv + 1, argv + argc});
    if (!std::cout.flush()) {
        printMessage("cannot write to standard output");
        return static_cast<int>(ExitStatus::Trouble);
    }
    if (!outcome)
        printMessage(outcome.error().message);
    return static_cast<int>(outcome ? *outcome : statusOf(outcome.error().code));
} catch (const std::exception &error) {
    std::ignore = std::fprintf(stderr, "onnxsmith: %s\n", error.what());
    return static_cast<int>(smith::ExitStatus::Trouble);
}
