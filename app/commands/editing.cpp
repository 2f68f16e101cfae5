#include "app/commands/editing.h"

#include "app/commands/declared_options.h"
#include "core/analysis/analysis_cache.h"
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/history/recipe.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

constexpr std::size_t mostLinesOfAKind = 20;

std::string listed(const auto &items, const auto &describe, std::string_view indent)
{
    std::string text =
        joined(items | std::views::take(mostLinesOfAKind), "\n",
               [&](const auto &item) { return std::string(indent) + describe(item); });
    if (items.size() > mostLinesOfAKind)
        text += formatted("\n{}and {} more", indent, grouped(items.size() - mostLinesOfAKind));
    return text;
}

Error withWayOut(Error error)
{
    if (error.code == ErrorCode::Lossy)
        error.message += ". Nothing was written; use .onnx, or --force to write it anyway";
    if (error.code == ErrorCode::OtherShape)
        error.message += "; --reshape gives it that shape";
    if (error.code == ErrorCode::Unproven)
        error.message += "\nNothing was written; --force changes it all the same";
    return error;
}

struct EditOptions
{
    std::string model;
    std::string output;
    std::string recipe; // to record
    bool isInPlace = false;
    bool isForced = false;
    bool appends = false;
    bool skipsVerification = false;
    bool isJson = false;
};

void addEditOptions(CLI::App &parser, EditOptions &options)
{
    addModelArgument(parser, options.model);
    CLI::Option *output =
        parser.add_option("-o,--output-file", options.output, "Write the result to this file")
            ->type_name("OUT");
    parser.add_flag("--in-place", options.isInPlace, "Replace MODEL")->excludes(output);
    CLI::Option *record =
        parser.add_option("--record", options.recipe, "Also write the edit as a recipe")
            ->type_name("FILE");
    parser.add_flag("--append", options.appends, "Add it to the end of that recipe")->needs(record);
    parser.add_flag("--no-verify", options.skipsVerification,
                    "Do not compare the results by running, where the edit promises the same");
    parser.add_flag(
        "--force", options.isForced,
        "Write the result even if the edit adds errors, or its text format loses something");
    addJsonFlag(parser, options.isJson);
}

// Prints what the edit may have done besides, and fails if it adds an error.
Result<> reviewProblems(const DryRun &run, const EditOptions &options)
{
    if (!run.addedErrors.empty()) {
        const std::string errors = counted(run.addedErrors.size(), "error");
        const std::string list = listed(run.addedErrors, describeProblem, "  ");
        if (!options.isForced)
            return fail(
                ErrorCode::Refused,
                "{}: this edit would add {}, so nothing was written; --force writes it anyway\n{}",
                printable(options.model), errors, list);
        printMessage(formatted("this edit adds {}\n{}", errors, list));
    }
    if (!run.addedWarnings.empty())
        printMessage(listed(
            run.addedWarnings,
            [](const Problem &problem) { return "warning: " + describeProblem(problem); }, ""));
    return {};
}

// What there is to tell, also of an edit that was refused.
struct EditOutcome
{
    std::optional<DryRun> run;
    std::optional<std::string> saved;
};

Result<> editAndSave(const EditCommand &command, const EditOptions &options, const Arguments &given,
                     EditOutcome &outcome)
{
    TRY_ASSIGN(const Edit edit, command.makeEdit(given, options.isForced));
    if (options.output.empty() && !options.isInPlace)
        return fail(ErrorCode::Usage, "say where the result goes: -o OUT or --in-place");
    const std::string &destination = options.isInPlace ? options.model : options.output;
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    Storage storage = opened.storage;
    storage.otherSources = filesNamedBy(edit);
    for (const CommandOption &option : command.options) {
        if (option.declared->kind() == proto::Option::SOURCE_FILE)
            storage.otherSources.add(pathFromText(given.all(option.name()).front()));
    }
    const auto existing = options.appends ? ExistingRecipe::Extend : ExistingRecipe::Replace;
    if (!options.recipe.empty()) {
        if (isSamePlace(std::filesystem::absolute(options.recipe),
                        std::filesystem::absolute(destination)))
            return fail(ErrorCode::Usage, "the recipe and the model need different files");
        TRY(checkRecipePath(options.recipe, storage, existing));
    }

    AnalysisCache analyses(opened.model);
    const auto run = dryRun(analyses, opened.model, edit, {},
                            options.skipsVerification ? Verify::Skip : Verify::ByRunning);
    if (!run)
        return failIn(printable(options.model), withWayOut(run.error()));
    outcome.run = *run;
    TRY(reviewProblems(*run, options));
    storage.otherSources.add(run->applied.filesRead);
    TRY(saveForCommand(run->after.corrected, storage, destination,
                       {.acceptsLoss = options.isForced}));
    outcome.saved = destination;
    if (!options.recipe.empty()) {
        if (const auto written = writeRecipe(std::array{recordedEdit(run->applied)}, options.recipe,
                                             storage, existing);
            !written)
            return failIn("the model is saved, but not the recipe", written.error());
    }
    return {};
}

void printReport(const DryRun &run)
{
    for (const ReportLine &line : run.applied.report)
        printLine(describeLine(line));
    // Outputs go first, since they are what callers see.
    std::vector<Correction> corrections = run.after.corrections;
    std::ranges::stable_partition(corrections, &Correction::isOutput);
    if (!corrections.empty())
        printLine(listed(corrections, describeCorrection, ""));
    if (run.verdict)
        printLine(run.verdict->line());
}

QJsonObject jsonOfOutcome(const EditOutcome &outcome, const Result<> &result)
{
    const DryRun run = outcome.run.value_or(DryRun());
    QJsonArray changes;
    QJsonArray notes;
    for (const ReportLine &line : run.applied.report)
        (line.isChange() ? changes : notes).append(jsonText(trimmed(describeLine(line))));
    for (const Correction &correction : run.after.corrections)
        changes.append(jsonText(describeCorrection(correction)));
    const auto textsOf = [](const Problems &problems) {
        QJsonArray texts;
        for (const Problem &problem : problems)
            texts.append(jsonText(describeProblem(problem)));
        return texts;
    };
    QJsonArray errors = textsOf(run.addedErrors);
    if (!result && (errors.isEmpty() || result.error().code != ErrorCode::Refused))
        errors.append(jsonText(result.error().message));
    return {{"saved", outcome.saved ? jsonText(*outcome.saved) : QJsonValue()},
            {"changes", changes},
            {"notes", notes},
            {"warnings", textsOf(run.addedWarnings)},
            {"errors", errors},
            {"verdict", run.verdict ? QJsonObject{{"status", jsonText(run.verdict->statusText())},
                                                  {"detail", jsonText(run.verdict->detail)}}
                                    : QJsonValue()}};
}

CommandAction declareEdit(const EditCommand &command, CLI::App &parser)
{
    const auto options = std::make_shared<EditOptions>();
    const auto given = std::make_shared<Arguments>(command.name());
    addEditOptions(parser, *options);
    addOptions(parser, command.options, *given);
    if (command.declared->takes_inputs())
        addOptions(parser, inputOptions(), *given);
    if (const auto listing = command.functions().listing; listing != nullptr) {
        // Like --help, it needs no model.
        const auto list = [listing] {
            printTable(listing());
            throw CLI::Success();
        };
        parser.add_flag_callback("--list", list, "List the passes")->trigger_on_parse();
    }
    return [&command, options, given] {
        EditOutcome outcome;
        const Result<> result = editAndSave(command, *options, *given, outcome);
        if (options->isJson)
            printJson(jsonOfOutcome(outcome, result));
        else if (result)
            printReport(outcome.run.value());
        return result.transform([] { return ExitStatus::Done; });
    };
}

} // namespace

Command editCommand(const EditCommand &command)
{
    return {command.name(), command.declared->summary(),
            "  onnxsmith " + joined(command.declared->example(), "\n  onnxsmith "),
            std::bind_front(declareEdit, std::cref(command))};
}

Result<> saveForCommand(const Ref<Model> &model, const Storage &storage, const std::string &path,
                        const SaveOptions &options)
{
    const auto saved = saveModel(model, storage, path, options);
    if (!saved)
        return Failure(withWayOut(saved.error()));
    for (const std::string &note : saved->notes)
        printMessage(note);
    return {};
}

} // namespace smith
