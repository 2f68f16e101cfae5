#include "app/commands/editing.h"

#include "core/analysis/assessment.h"
#include "core/base/text.h"

#include <future>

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
    return error;
}

// Prints what the edit may have done besides, and fails if it adds an error.
Result<Assessment> judge(const Ref<Model> &opened, const Ref<Model> &edited,
                         const EditOptions &options)
{
    if (edited->graph == opened->graph && edited->functions == opened->functions)
        return Assessment{nullptr, edited, {}, {}};
    auto pending = std::async(std::launch::async, [&] { return analyze(opened); });
    TRY_ASSIGN(const Ref<Analysis> now, analyze(edited));
    TRY_ASSIGN(const Ref<Analysis> old, pending.get());
    const Assessment before = assess(old, *old);
    Assessment after = assess(now, *old);

    if (const Problems added = addedErrors(before, after); !added.empty()) {
        const std::string errors = counted(added.size(), "error");
        const std::string list = listed(added, describeProblem, "  ");
        if (!options.isForced) {
            return fail(
                ErrorCode::Refused,
                "{}: this edit would add {}, so nothing was written; --force writes it anyway\n{}",
                printable(options.model), errors, list);
        }
        printMessage(std::format("this edit adds {}\n{}", errors, list));
    } else if (!now->isComplete) {
        printMessage(now->problems.back().message);
    }
    for (const Problem &problem : after.problems) {
        const auto isSame = [&](const Problem &other) {
            return other.node == problem.node && other.kind == problem.kind;
        };
        if (problem.severity == Severity::Warning &&
            (problem.kind == inferenceKind || problem.kind == doubtKind) &&
            std::ranges::none_of(before.problems, isSame))
            printMessage("warning: " + describeProblem(problem));
    }
    return after;
}

} // namespace

void addEditOptions(CLI::App &parser, EditOptions &options)
{
    addModelArgument(parser, options.model);
    CLI::Option *output =
        parser.add_option("-o,--output-file", options.output, "Write the result to this file")
            ->type_name("OUT");
    parser.add_flag("--in-place", options.isInPlace, "Replace MODEL")->excludes(output);
    parser.add_flag(
        "--force", options.isForced,
        "Write the result even if the edit adds errors, or its text format loses something");
}

Result<ExitStatus> runEdit(const EditOptions &options, const Edit &edit)
{
    if (options.output.empty() && !options.isInPlace)
        return fail(ErrorCode::Usage, "say where the result goes: -o OUT or --in-place");
    TRY_ASSIGN(const OpenedModel *opened, openForCommand(options.model));
    const auto applied = apply(opened->model, edit);
    if (!applied)
        return failIn(printable(options.model), withWayOut(applied.error()));
    TRY_ASSIGN(const Assessment result, judge(opened->model, applied->model, options));
    TRY(saveForCommand(result.corrected, opened->storage,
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
