#include "app/commands/commands.h"
#include "app/commands/declared_options.h"
#include "core/base/text.h"
#include "core/runtime/classes.h"
#include "core/runtime/inputs/run_settings.h"
#include "core/runtime/inputs/samples.h"
#include "core/runtime/runtime.h"
#include "core/runtime/value_file.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

struct RunCommandOptions
{
    std::string model;
    Arguments inputs;
    std::vector<std::string> probes;
    std::string outputs;
    std::string storage = "raw";
    std::string top;
    std::string labels;
    bool isNpy = false;
    bool profiles = false;
    bool isJson = false;
};

void printProfile(const Profile &profile)
{
    constexpr std::size_t mostRows = 20;
    printLine(formatted("\nThe slowest of {}, which take {} (median of {}, not optimised):",
                        counted(profile.nodes.size(), "node"), durationText(profile.total),
                        counted(static_cast<std::uint64_t>(profile.runs), "run")));
    std::vector<std::vector<std::string>> rows;
    for (const NodeTime &time : profile.nodes | std::views::take(mostRows))
        rows.push_back({durationText(time.seconds),
                        formatted("{:.1f}%", 100 * time.seconds / std::max(profile.total, 1e-9)),
                        printable(time.op), time.label});
    printTable(rows, "  ");
}

struct ClassListing
{
    std::size_t count = 0;
    ClassLabels labels;
    bool areLabelsGiven = false;
};

using BestClasses = std::vector<std::vector<ScoredClass>>;

// For each output; empty for one that has no scores, and unless classes were asked for.
Result<std::vector<BestClasses>> classesOf(const NamedValues &outputs, const ClassListing &listing)
{
    std::vector<BestClasses> all(outputs.size());
    for (auto &&[output, best] : std::views::zip(outputs, all)) {
        if (listing.count > 0 && classCountOf(output.value.tensor)) {
            TRY_ASSIGN(best, bestClasses(output.value.tensor, listing.count, listing.labels));
        }
    }
    return all;
}

Result<> checkLabelsFit(const NamedValues &outputs, const ClassListing &listing)
{
    const auto fits = [&](const NamedValue &output) {
        const auto classes = classCountOf(output.value.tensor);
        return classes && !fittedLabels(listing.labels, *classes).empty();
    };
    if (listing.areLabelsGiven && std::ranges::none_of(outputs, fits))
        return fail(ErrorCode::BadValue,
                    "there are {}, and no output has scores for as many classes",
                    counted(listing.labels.size(), "label"));
    return {};
}

Result<> printOutputs(const NamedValues &outputs, std::span<const BestClasses> classes)
{
    std::vector<std::vector<std::string>> rows;
    for (const auto &[output, samples] : std::views::zip(outputs, classes)) {
        TRY_ASSIGN(const std::string preview, samples.empty() ? previewOf(output.value) : "");
        rows.push_back({printable(output.name), describeType(output.value), preview});
        for (const auto &[sample, best] : samples | std::views::enumerate) {
            for (const ScoredClass &one : best)
                rows.push_back({samples.size() > 1 && &one == best.data()
                                    ? formatted("  sample {}", sample)
                                    : "",
                                one.score, one.label});
        }
    }
    printTable(rows, "  ");
    return {};
}

QJsonObject jsonOfRun(const RunInputs &inputs, const RunOutcome &outcome,
                      std::span<const BestClasses> classes, const ClassListing &listing)
{
    QJsonArray outputs;
    for (const auto &[output, samples] : std::views::zip(outcome.values, classes)) {
        QJsonObject entry{{"name", jsonText(output.name)},
                          {"type", jsonText(describeType(output.value))}};
        QJsonArray listed;
        for (const auto &[sample, best] : samples | std::views::enumerate) {
            for (const ScoredClass &one : best)
                listed.append(QJsonObject{{"sample", static_cast<qint64>(sample)},
                                          {"index", static_cast<qint64>(one.index)},
                                          {"label", jsonText(one.label)},
                                          {"score", one.value}});
        }
        if (listing.count > 0)
            entry["classes"] = listed;
        outputs.append(entry);
    }
    QJsonObject run{{"inputs", jsonText(inputs.description)},
                    {"seconds", outcome.seconds},
                    {"outputs", outputs}};
    QJsonArray profile;
    for (const NodeTime &time : outcome.profile.nodes)
        profile.append(QJsonObject{
            {"node", jsonText(time.label)}, {"op", jsonText(time.op)}, {"seconds", time.seconds}});
    if (!profile.isEmpty())
        run["profile"] = profile;
    return run;
}

// Each is named after its file, without the extension unless that tells two of them apart.
std::vector<Path> outputFoldersOf(const Samples &samples, const Path &outputs)
{
    if (samples.names.empty())
        return {outputs};
    std::map<Path, int> uses;
    for (const Path &name : samples.names)
        ++uses[Path(name).replace_extension()];
    std::vector<Path> folders;
    for (const Path &name : samples.names) {
        const Path stem = Path(name).replace_extension();
        const bool isAmbiguous = uses.at(stem) > 1 || stem.has_extension();
        folders.push_back(outputs / (isAmbiguous ? name : stem));
    }
    return folders;
}

Result<> runSample(const RunCommandOptions &options, const OpenedModel &opened,
                   const InputChoices &choices, const Path &outputFolder, const RunOptions &request,
                   const ClassListing &listing, QJsonArray &runs)
{
    TRY_ASSIGN(const RunInputs inputs, makeInputs(wantedInputs(opened.model), choices));
    TRY_ASSIGN(const RunOutcome outcome, runModel(opened.model, inputs.values, request));
    if (outcome.failure)
        return fail(ErrorCode::Refused, "{} does not run on {}\n  {}", printable(options.model),
                    inputs.description, describeFailure(*outcome.failure));
    if (!outcome.note.empty())
        printMessage(outcome.note);
    Storage sources = opened.storage;
    for (const Path &file : inputs.files | std::views::values)
        sources.otherSources.add(file);
    if (!options.outputs.empty())
        TRY(writeValueFiles(
            outcome.values, outputFolder, "output",
            {options.isNpy, options.storage == "raw" ? DataForm::Raw : DataForm::Typed}, sources));
    TRY_ASSIGN(const auto classes, classesOf(outcome.values, listing));
    if (options.isJson) {
        runs.append(jsonOfRun(inputs, outcome, classes, listing));
    } else {
        printLine(formatted("Ran in {} on {}", durationText(outcome.seconds), inputs.description));
        TRY(printOutputs(outcome.values, classes));
        if (options.profiles)
            printProfile(outcome.profile);
    }
    return checkLabelsFit(outcome.values, listing);
}

Result<ExitStatus> runRun(const RunCommandOptions &options)
{
    TRY_ASSIGN(const InputChoices choices, inputChoicesOf(options.inputs));
    TRY_ASSIGN(Samples samples, samplesOf(choices));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    RunOptions request{.profiles = options.profiles};
    for (const std::string &name : options.probes) {
        TRY_ASSIGN(request.probes.emplace_back(), findProbe(*opened.model, name));
    }
    ClassListing listing{.areLabelsGiven = !options.labels.empty()};
    if (!options.top.empty() || listing.areLabelsGiven) {
        TRY_ASSIGN(const std::int64_t count,
                   options.top.empty() ? 5 : parseCount("--top", options.top));
        listing.count = static_cast<std::size_t>(count);
        TRY_ASSIGN(listing.labels, listing.areLabelsGiven
                                       ? readClassLabels(pathFromText(options.labels))
                                       : classLabelsOf(*opened.model));
    }
    const std::vector<Path> folders = outputFoldersOf(samples, pathFromText(options.outputs));
    TRY_ASSIGN(std::optional index, anyReadable(samples));
    QJsonArray runs;
    for (; index; index = nextReadable(samples, *index + 1))
        TRY(runSample(options, opened, samples.choices[*index], folders[*index], request, listing,
                      runs));
    if (options.isJson) {
        QJsonObject first = runs.first().toObject();
        if (!samples.names.empty())
            first["samples"] = runs;
        printJson(first);
    }
    if (!samples.skipped.empty())
        printMessage(describeSkipped(samples.skipped));
    return ExitStatus::Done;
}

CommandAction declareRun(CLI::App &parser)
{
    const auto options = std::make_shared<RunCommandOptions>();
    addModelArgument(parser, options->model);
    addOptions(parser, inputOptions(), options->inputs);
    parser.add_option("--probe", options->probes, "Also give this value, after the outputs")
        ->allow_extra_args(false)
        ->type_name("VALUE");
    CLI::Option *outputs =
        parser
            .add_option("--outputs", options->outputs,
                        "Write output_0.pb and so on here, in a folder for each sample of a folder")
            ->type_name("DIR");
    addChoice(parser, "--storage", options->storage, {"raw", "typed"});
    parser.add_flag("--npy", options->isNpy, "Write tensors as .npy")->needs(outputs);
    parser
        .add_option("--top", options->top, "List so many best classes in place of the first values")
        ->type_name("N");
    parser
        .add_option("--labels", options->labels,
                    "The names of the classes, if not those of the metadata")
        ->type_name("FILE");
    parser.add_flag("--profile", options->profiles, "List the slowest nodes");
    addJsonFlag(parser, options->isJson);
    return [options] { return runRun(*options); };
}

} // namespace

const Command runCommand{
    "run", "Run the model with ONNX Runtime",
    "  onnxsmith run model.onnx --dim batch=2 --profile\n"
    "  onnxsmith run model.onnx --input image=cat.npy --outputs results --npy\n"
    "  onnxsmith run model.onnx --input image=cat.jpg --top 5 --labels classes.txt",
    declareRun};

} // namespace smith
