#include "app/commands/editing.h"

#include "core/analysis/analysis_cache.h"
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/history/recipe.h"

#include <absl/strings/str_replace.h>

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
}

void addArgument(CLI::App &parser, const Argument &argument, std::vector<std::string> &values)
{
    using enum Argument::Count;
    const std::string help(argument.help);
    if (argument.count == Flag) {
        parser.add_flag_callback(argument.name, [&values] { values.emplace_back(); }, help);
        return;
    }
    CLI::Option *option =
        argument.count == One || argument.count == Optional
            ? parser.add_option_function<std::string>(
                  argument.name, [&values](const std::string &value) { values.push_back(value); },
                  help)
            : parser.add_option(argument.name, values, help)
                  ->allow_extra_args(!argument.name.starts_with('-'));
    option->type_name(std::string(argument.valueName))
        ->required(argument.count == One || argument.count == OneOrMore);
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

Result<ExitStatus> runEdit(const EditOptions &options, const std::string &replayed,
                           const Edit &edit)
{
    if (options.output.empty() && !options.isInPlace)
        return fail(ErrorCode::Usage, "say where the result goes: -o OUT or --in-place");
    const std::string &destination = options.isInPlace ? options.model : options.output;
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    Storage storage = opened.storage;
    storage.otherSources = filesNamedBy(edit);
    storage.otherSources.add(pathFromText(replayed));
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
    TRY(reviewProblems(*run, options));
    storage.otherSources.add(run->applied.filesRead);
    TRY(saveForCommand(run->after.corrected, storage, destination,
                       {.acceptsLoss = options.isForced}));
    if (!options.recipe.empty()) {
        if (const auto written = writeRecipe(std::array{recordedEdit(run->applied)}, options.recipe,
                                             storage, existing);
            !written)
            return failIn("the model is saved, but not the recipe", written.error());
    }
    for (const ReportLine &line : run->applied.report)
        printLine(describeLine(line));
    // Outputs go first, since they are what callers see.
    std::vector<Correction> corrections = run->after.corrections;
    std::ranges::stable_partition(corrections, &Correction::isOutput);
    if (!corrections.empty())
        printLine(listed(corrections, describeCorrection, ""));
    if (run->verdict)
        printLine(run->verdict->line());
    return ExitStatus::Done;
}

CommandAction declareEdit(const CatalogEntry &entry, CLI::App &parser)
{
    const auto options = std::make_shared<EditOptions>();
    const auto given = std::make_shared<GivenArguments>();
    addEditOptions(parser, *options);
    for (const Argument &argument : entry.arguments)
        addArgument(parser, argument, given->values[argument.name]);
    if (entry.listing) {
        // Like --help, it needs no model.
        const auto list = [&entry] {
            printTable(entry.listing());
            throw CLI::Success();
        };
        parser.add_flag_callback("--list", list, "List the passes")->trigger_on_parse();
    }
    return [&entry, options, given] {
        given->values["--force"].resize(options->isForced ? 1 : 0);
        return entry.make(*given).and_then(std::bind_front(
            runEdit, *options, given->one("RECIPE") + given->one("RULE") + given->one("--target")));
    };
}

} // namespace

Command editCommand(const CatalogEntry &entry)
{
    const std::string examples =
        "  onnxsmith " + absl::StrReplaceAll(entry.examples, {{"\n", "\n  onnxsmith "}});
    return {entry.command, entry.summary, examples, std::bind_front(declareEdit, std::cref(entry))};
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
