#include "app/commands/editing.h"

#include "core/analysis/analysis_cache.h"
#include "core/base/text.h"
#include "core/edit/target.h"
#include "core/edit/verdict.h"
#include "core/history/recipe.h"
#include "core/operators/operator_schema.h"

namespace smith {
namespace {

constexpr std::size_t mostLinesOfAKind = 20;

std::string listed(const auto &items, const auto &describe, std::string_view indent)
{
    std::string text =
        joined(items | std::views::take(mostLinesOfAKind), "\n",
               [&](const auto &item) { return std::string(indent) + describe(item); });
    if (items.size() > mostLinesOfAKind)
        text += std::format("\n{}and {} more", indent, grouped(items.size() - mostLinesOfAKind));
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

// Prints what the edit may have done besides, and fails if it adds an error.
Result<Assessment> judge(AnalysisCache &analyses, const Ref<Model> &edited,
                         const EditOptions &options)
{
    const Ref<Model> &opened = analyses.opened();
    if (edited->graph == opened->graph && edited->functions == opened->functions &&
        opsetVersion(*edited, {}, "") == opsetVersion(*opened, {}, ""))
        return Assessment{nullptr, edited, {}, {}};
    TRY_ASSIGN(Verdict verdict, judgeEdit(opened, opened, edited, analyses.analyzer()));
    if (!verdict.addedErrors.empty()) {
        const std::string errors = counted(verdict.addedErrors.size(), "error");
        const std::string list = listed(verdict.addedErrors, describeProblem, "  ");
        if (!options.isForced)
            return fail(
                ErrorCode::Refused,
                "{}: this edit would add {}, so nothing was written; --force writes it anyway\n{}",
                printable(options.model), errors, list);
        printMessage(std::format("this edit adds {}\n{}", errors, list));
    } else if (!verdict.after.analysis->isComplete) {
        printMessage(verdict.after.analysis->problems.back().message);
    }
    for (const Problem &problem : verdict.addedDoubts)
        printMessage("warning: " + describeProblem(problem));
    return std::move(verdict.after);
}

} // namespace

void addEditOptions(CLI::App &parser, EditOptions &options)
{
    addModelArgument(parser, options.model);
    CLI::Option *output =
        parser.add_option("-o,--output-file", options.output, "Write the result to this file")
            ->type_name("OUT");
    parser.add_flag("--in-place", options.isInPlace, "Replace MODEL")->excludes(output);
    parser.add_option("--record", options.recipe, "Also write the edit as a recipe")
        ->type_name("FILE");
    parser.add_flag(
        "--force", options.isForced,
        "Write the result even if the edit adds errors, or its text format loses something");
}

CommandAction declareEditWith(CLI::App &parser, EditMaker (*declare)(CLI::App &))
{
    const auto options = std::make_shared<EditOptions>();
    addEditOptions(parser, *options);
    return [options, make = declare(parser)] {
        return make(*options).and_then(std::bind_front(runEdit, *options));
    };
}

Result<>
addAssignments(const std::vector<std::string> &arguments,
               google::protobuf::RepeatedPtrField<proto::SetParameters::Assignment> &assignments)
{
    for (const std::string &argument : arguments) {
        TRY_ASSIGN(const auto parts, splitAssignment(argument));
        auto &assignment = *assignments.Add();
        const std::size_t colon = parts.first.rfind(':');
        assignment.set_name(parts.first.substr(0, colon));
        if (colon != std::string::npos)
            assignment.set_type(parts.first.substr(colon + 1));
        assignment.set_value(parts.second);
    }
    return {};
}

EditMaker declareInterfaceEdit(CLI::App &parser, const char *inputHelp, const char *outputHelp,
                               proto::Interface *(Edit::*kind)())
{
    const auto given =
        std::make_shared<std::pair<std::vector<std::string>, std::vector<std::string>>>();
    parser.add_option("--input", given->first, inputHelp)
        ->type_name("NAME")
        ->allow_extra_args(false);
    parser.add_option("--output", given->second, outputHelp)
        ->type_name("NAME")
        ->allow_extra_args(false);
    return [given, kind](const EditOptions &) -> Result<Edit> {
        const auto &[inputs, outputs] = *given;
        if (inputs.empty() && outputs.empty())
            return fail(ErrorCode::Usage, "give --input or --output");
        Edit edit;
        (edit.*kind)()->mutable_input()->Add(inputs.begin(), inputs.end());
        (edit.*kind)()->mutable_output()->Add(outputs.begin(), outputs.end());
        return edit;
    };
}

Result<ExitStatus> runEdit(const EditOptions &options, const Edit &edit)
{
    if (options.output.empty() && !options.isInPlace)
        return fail(ErrorCode::Usage, "say where the result goes: -o OUT or --in-place");
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    AnalysisCache analyses(opened.model);
    const auto applied = apply(opened.model, edit, {}, analyses.analyzer());
    if (!applied)
        return failIn(printable(options.model), withWayOut(applied.error()));
    TRY_ASSIGN(const Assessment result, judge(analyses, applied->model, options));
    // First, so that a recipe that cannot be written leaves the model as it was.
    if (!options.recipe.empty() && isSamePlace(options.output, options.recipe))
        return fail(ErrorCode::Usage, "the recipe and the model need different files");
    if (!options.recipe.empty()) {
        History::Step step = History::stepOf(edit, *applied);
        pinPositions(*opened.model, step.edit);
        TRY(writeRecipe({&step, 1}, options.recipe, opened.storage));
    }
    TRY(saveForCommand(result.corrected, opened.storage,
                       options.isInPlace ? options.model : options.output,
                       {.acceptsLoss = options.isForced}));
    for (const Change &change : applied->changes)
        printLine(describeChange(change));
    // Outputs first, since they are what callers see.
    std::vector<Correction> corrections = result.corrections;
    std::ranges::stable_partition(corrections, &Correction::isOutput);
    if (!corrections.empty())
        printLine(listed(corrections, describeCorrection, ""));
    return ExitStatus::Done;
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
