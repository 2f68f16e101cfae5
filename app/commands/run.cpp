#include "app/commands/commands.h"
#include "app/commands/running.h"
#include "core/base/text.h"
#include "core/run/runtime.h"
#include "core/run/value_file.h"

namespace smith {
namespace {

struct RunCommandOptions
{
    std::string model;
    InputOptions inputs;
    std::vector<std::string> probes;
    std::string outputs;
    std::string storage = "raw";
    bool isNpy = false;
    bool profiles = false;
};

void printProfile(const Profile &profile)
{
    constexpr std::size_t mostRows = 20;
    printLine(std::format("\nThe slowest of {}, which take {} (median of {}, not optimised):",
                          counted(profile.nodes.size(), "node"), durationText(profile.total),
                          counted(static_cast<std::uint64_t>(profile.runs), "run")));
    std::vector<std::vector<std::string>> rows;
    for (const NodeTime &time : profile.nodes | std::views::take(mostRows))
        rows.push_back({durationText(time.seconds),
                        std::format("{:.1f}%", 100 * time.seconds / std::max(profile.total, 1e-9)),
                        printable(time.op), time.label});
    printTable(rows, "  ");
}

Result<ExitStatus> runRun(const RunCommandOptions &options)
{
    TRY_ASSIGN(const InputChoices choices, inputChoicesOf(options.inputs));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    RunOptions request{.profiles = options.profiles};
    for (const std::string &name : options.probes) {
        TRY_ASSIGN(request.probes.emplace_back(), findProbe(*opened.model, name));
    }
    TRY_ASSIGN(const RunInputs inputs, makeInputs(wantedInputs(opened.model), choices));
    TRY_ASSIGN(const RunOutcome outcome, runModel(opened.model, inputs.values, request));
    if (outcome.failure)
        return fail(ErrorCode::Refused, "{} does not run on {}\n  {}", printable(options.model),
                    inputs.description, describeFailure(*outcome.failure));
    if (!outcome.note.empty())
        printMessage(outcome.note);
    Storage sources = opened.storage;
    sources.otherSources = inputs.files;
    if (!options.outputs.empty())
        TRY(writeValueFiles(
            outcome.values, options.outputs, "output",
            {options.isNpy, options.storage == "raw" ? DataForm::Raw : DataForm::Typed}, sources));
    printLine(std::format("Ran in {} on {}", durationText(outcome.seconds), inputs.description));
    std::vector<std::vector<std::string>> rows;
    for (const NamedValue &output : outcome.values) {
        TRY_ASSIGN(const std::string preview, previewOf(output.value));
        rows.push_back({printable(output.name), describeType(output.value), preview});
    }
    printTable(rows, "  ");
    if (options.profiles)
        printProfile(outcome.profile);
    return ExitStatus::Done;
}

CommandAction declareRun(CLI::App &parser)
{
    const auto options = std::make_shared<RunCommandOptions>();
    addModelArgument(parser, options->model);
    addInputOptions(parser, options->inputs);
    parser.add_option("--probe", options->probes, "Also give this value, after the outputs")
        ->allow_extra_args(false)
        ->type_name("VALUE");
    CLI::Option *outputs = parser
                               .add_option("--outputs", options->outputs,
                                           "Write output_0.pb and so on into this folder")
                               ->type_name("DIR");
    addChoice(parser, "--storage", options->storage, {"raw", "typed"});
    parser.add_flag("--npy", options->isNpy, "Write tensors as .npy")->needs(outputs);
    parser.add_flag("--profile", options->profiles, "List the slowest nodes");
    return [options] { return runRun(*options); };
}

} // namespace

const Command runCommand{"run", "Run the model with ONNX Runtime",
                         "  onnxsmith run model.onnx --dim batch=2 --profile\n"
                         "  onnxsmith run model.onnx --input image=cat.npy --outputs results --npy",
                         declareRun};

} // namespace smith
