#include "app/commands/commands.h"
#include "app/commands/declared_options.h"
#include "core/base/text.h"
#include "core/runtime/compare/verify.h"
#include "core/runtime/inputs/run_settings.h"

#include <QJsonArray>
#include <QJsonObject>

#include <future>

namespace smith {
namespace {

struct DiffOptions
{
    std::string before;
    std::string after;
    Arguments inputs;
    std::string absolute = formatted("{:g}", Tolerance().absolute);
    std::string relative = formatted("{:g}", Tolerance().relative);
    bool runs = false;
    bool judgesResultsOnly = false;
    bool listsWeights = false;
    bool comparesLayers = false;
    bool isJson = false;
};

QJsonValue jsonOfAgreement(Agreement agreement)
{
    return std::array{"identical", "close", "inconclusive",
                      "different"}[static_cast<std::size_t>(agreement)];
}

QJsonObject jsonOf(const Verification &verification)
{
    QJsonArray outputs;
    for (const ComparedValue &output : verification.values) {
        const Comparison found = output.deviation.value_or(Deviation()).measured;
        const auto measured = [&](std::optional<double> value) {
            return found.measured > 0 && value ? QJsonValue(*value) : QJsonValue();
        };
        outputs.append(QJsonObject{
            {"name", jsonText(output.name)},
            {"verdict", output.agreement().transform(jsonOfAgreement).value_or(QJsonValue())},
            {"detail", jsonText(describeOutput(output))},
            {"max_abs_error", measured(found.largestError)},
            {"max_rel_error", measured(found.largestRelativeError)},
            {"cosine", measured(found.cosine())}});
    }
    QJsonArray layers;
    for (const LayerError &layer : verification.layers)
        layers.append(
            QJsonObject{{"node", jsonText(layer.label)},
                        {"max_abs_error", layer.largestError},
                        {"relative_error", layer.relativeError},
                        {"own_error", layer.ownError},
                        {"share", layer.share},
                        {"cosine", layer.cosine ? QJsonValue(*layer.cosine) : QJsonValue()}});
    const auto failure = [](const std::optional<RunFailure> &found) {
        return found ? jsonText(describeFailure(*found)) : QJsonValue();
    };
    return {{"verdict", jsonOfAgreement(verification.verdict())},
            {"atol", verification.tolerance.absolute},
            {"rtol", verification.tolerance.relative},
            {"random_inputs", verification.inputs.randomCount > 0},
            {"outputs", outputs},
            {"layers", layers},
            {"first_node",
             verification.divergence ? jsonText(verification.divergence->label) : QJsonValue()},
            {"error_a", failure(verification.oldFailure)},
            {"error_b", failure(verification.newFailure)}};
}

void printDiffAsJson(const ModelDiff &diff, const std::optional<Verification> &verification)
{
    QJsonArray differences;
    for (const Difference &difference : diff.differences)
        differences.append(
            QJsonObject{{"kind", std::array{"added", "removed",
                                            "changed"}[static_cast<std::size_t>(difference.kind)]},
                        {"subject", jsonText(difference.subject)},
                        {"detail", jsonText(difference.detail)}});
    printJson(QJsonObject{
        {"differences", differences},
        {"notes", diff.notes | std::views::transform(jsonText) | std::ranges::to<QJsonArray>()},
        {"unread", diff.unread.empty() ? QJsonValue() : jsonText(diff.unread)},
        {"run", verification ? QJsonValue(jsonOf(*verification)) : QJsonValue()}});
}

void printDiff(const ModelDiff &diff, bool listsWeights)
{
    for (const Difference &difference : listsWeights ? diff.differences : withWeightsAsOne(diff))
        printLine(formatted("{} {}{}{}", "+-~"[static_cast<std::size_t>(difference.kind)],
                            difference.subject, difference.detail.empty() ? "" : ": ",
                            difference.detail));
    printLine(summarizeDiff(diff) +
              (diff.notes.empty() ? "" : " (" + joined(diff.notes, "; ") + ")"));
}

void printVerification(const Verification &verification)
{
    printLine(formatted("\n{}, {}", verdictOf(verification), conditionsOf(verification)));
    std::vector<std::vector<std::string>> rows;
    for (const ComparedValue &output : verification.values)
        rows.push_back({printable(output.name), describeOutput(output)});
    printTable(rows, "  ");
    for (const auto &[failure, side] :
         {std::pair{verification.oldFailure, "old"}, {verification.newFailure, "new"}}) {
        if (failure)
            printLine(formatted("  The {} model: {}", side, describeFailure(*failure)));
    }
    if (verification.divergence)
        printLine(formatted("The first difference is at {}: {}", verification.divergence->label,
                            verification.divergence->detail));
    if (verification.layers.empty())
        return;
    rows = {{"largest error", "relative", "own", "share", "cosine", "node"}};
    for (const LayerError &layer : verification.layers)
        rows.push_back(
            {formatted("{:.3g}", layer.largestError), formatted("{:.3g}", layer.relativeError),
             formatted("{:.3g}", layer.ownError), formatted("{:.1f}%", 100 * layer.share),
             layer.cosine ? formatted("{:.6f}", *layer.cosine) : "", layer.label});
    printLine("");
    printTable(rows, "  ");
}

Result<ExitStatus> runDiff(const DiffOptions &options)
{
    RunSettings settings;
    TRY_ASSIGN(settings.inputs, inputChoicesOf(options.inputs));
    TRY_ASSIGN(settings.tolerance.absolute, parseTolerance("--atol", options.absolute));
    TRY_ASSIGN(settings.tolerance.relative, parseTolerance("--rtol", options.relative));
    auto opening = std::async(std::launch::async, [&] { return openModel(options.after); });
    TRY_ASSIGN(const OpenedModel before, openModel(options.before));
    TRY_ASSIGN(const OpenedModel after, opening.get());
    TRY_ASSIGN(const ModelDiff diff, diffModels(before.model, after.model));
    if (!options.isJson)
        printDiff(diff, options.listsWeights);
    std::optional<Verification> verification;
    if (options.runs) {
        TRY_ASSIGN(verification,
                   verifyModels(diff, settings.inputs, settings.tolerance, {},
                                options.comparesLayers ? Depth::Layers : Depth::Outputs));
    }
    if (options.isJson)
        printDiffAsJson(diff, verification);
    else if (verification)
        printVerification(*verification);
    if (!diff.unread.empty())
        printMessage(diff.unread);
    if ((!diff.differences.empty() && !options.judgesResultsOnly) ||
        (verification && verification->verdict() > Agreement::Close))
        return ExitStatus::Negative;
    return diff.unread.empty() ? ExitStatus::Done : ExitStatus::Trouble;
}

CommandAction declareDiff(CLI::App &parser)
{
    const auto options = std::make_shared<DiffOptions>();
    addRequired(parser, "A", options->before, "The old model");
    addRequired(parser, "B", options->after, "The new model");
    addJsonFlag(parser, options->isJson);
    parser.add_flag("--weights", options->listsWeights,
                    "List each changed weight, however many there are");
    CLI::Option *run =
        parser.add_flag("--run", options->runs, "Also run both, and compare the results");
    std::vector<CLI::Option *> ofRun = addOptions(parser, inputOptions(), options->inputs);
    ofRun.push_back(parser.add_flag("--layers", options->comparesLayers,
                                    "Also give the error after each node"));
    ofRun.push_back(parser.add_flag("--results-only", options->judgesResultsOnly,
                                    "Let the exit status follow the results alone"));
    ofRun.push_back(parser.add_option("--atol", options->absolute, "Absolute tolerance")
                        ->type_name("X")
                        ->capture_default_str());
    ofRun.push_back(
        parser.add_option("--rtol", options->relative, "Tolerance relative to A's values")
            ->type_name("X")
            ->capture_default_str());
    for (CLI::Option *option : ofRun)
        option->needs(run);
    return [options] { return runDiff(*options); };
}

} // namespace

const Command diffCommand{"diff", "List what differs between two models, and in their results",
                          "  onnxsmith diff old.onnx new.onnx\n"
                          "  onnxsmith diff old.onnx new.onnx --run --atol 1e-3",
                          declareDiff};

} // namespace smith
