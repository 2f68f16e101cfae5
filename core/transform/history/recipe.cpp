#include "core/transform/history/recipe.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/text/text_file.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/history/recipe_attachments.h"

#include <QRegularExpression>

namespace smith {
namespace {

Result<std::string> textOfEdits(std::span<const RecordedEdit> edits, const ImportStore &store)
{
    std::string text;
    for (const RecordedEdit &recorded : edits) {
        proto::Recipe one;
        TRY_ASSIGN(*one.add_edit(), withStoredImports(recorded.edit, recorded.attachments, store));
        TRY_ASSIGN(const std::string edit, messageAsText(one, TextFormat::Textproto));
        text += formatted("\n# {}\n{}", printable(recorded.summary), edit);
    }
    return text;
}

// A step that 0.2.0 recorded may rest on a guess that the command now refuses to make.
void allowGuesses(Edit &edit)
{
    if (edit.has_freeze() && !edit.freeze().has_may_guess())
        edit.mutable_freeze()->set_may_guess(true);
    if (edit.has_preprocess() && !edit.preprocess().has_may_guess())
        edit.mutable_preprocess()->set_may_guess(true);
    for (int index = 0; index < edit.all().edit_size(); ++index)
        allowGuesses(*edit.mutable_all()->mutable_edit(index));
}

} // namespace

RecordedEdit recordedEdit(const Applied &applied)
{
    return {applied.replayable, summarizeReport(applied.report), applied.attachments};
}

std::vector<RecordedEdit> recordedEdits(std::span<const History::Step> steps)
{
    std::vector<RecordedEdit> edits;
    for (const History::Step &step : steps)
        edits.push_back({step.edit, step.summary});
    return edits;
}

Result<std::string> recipeText(proto::Recipe header, std::span<const RecordedEdit> edits,
                               const ImportStore &store)
{
    header.set_version(recipeVersion);
    TRY_ASSIGN(const std::string start, messageAsText(header, TextFormat::Textproto));
    TRY_ASSIGN(const std::string rest, textOfEdits(edits, store));
    return "# Edits of an ONNX model. To replay them: onnxsmith apply MODEL THIS_FILE -o OUT\n" +
           start + rest;
}

Result<> checkRecipePath(const Path &path, const Storage &model, ExistingRecipe existing)
{
    TRY(createDerivedFile(path, FileKind::Recipe, model));
    if (existing == ExistingRecipe::Extend && stampOf(path))
        TRY(readRecipe(path));
    return {};
}

Result<> writeRecipe(std::span<const RecordedEdit> edits, const Path &path, const Storage &model,
                     ExistingRecipe existing, const Progress &progress)
{
    TRY_ASSIGN(const auto file, createDerivedFile(path, FileKind::Recipe, model));
    const bool extends = existing == ExistingRecipe::Extend && stampOf(path);
    const ImportStore store = [&](const Import &import) {
        return writeAttachment(import, path, model, progress);
    };
    std::vector<RecordedEdit> stored(std::from_range, edits);
    for (RecordedEdit &recorded : stored)
        setVerify(recorded.edit, Verify::ByRunning);
    TRY_ASSIGN(std::string text,
               extends ? textOfEdits(stored, store) : recipeText({}, stored, store));
    if (extends) {
        TRY_ASSIGN(const Ref<InputFile> old, InputFile::open(path));
        TRY_ASSIGN(const std::string earlier, readText(*old));
        text.insert(0, earlier);
    }
    TRY(file->write(text));
    TRY(file->sync());
    return file->commit(AtomicFile::Existing::Replace);
}

Result<proto::Recipe> readRecipe(const Path &path)
{
    const auto failure = [&](std::string_view cause) {
        return fail(ErrorCode::Unreadable, "cannot read the recipe {}: {}", shownPath(path), cause);
    };
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    const auto text = readText(*file);
    if (!text)
        return failure("it is not text");
    // Before parsing, which would stumble over a later version's fields.
    const auto version =
        QRegularExpression(R"(^\s*version\s*:\s*(\d+))", QRegularExpression::MultilineOption)
            .match(QString::fromUtf8(std::string_view(*text).substr(0, 4096)))
            .captured(1)
            .toULongLong();
    if (version > recipeVersion)
        return failure(
            formatted("it has version {}, and this program reads up to {}; use a later Onnxsmith",
                      version, recipeVersion));
    proto::Recipe recipe;
    if (const auto parsed = parseTextproto(*text, recipe); !parsed)
        return failure(parsed.error().message);
    if (recipe.version() != recipeVersion)
        return failure(formatted("it has to start with the line version: {}", recipeVersion));
    for (Edit &edit : *recipe.mutable_edit()) {
        allowGuesses(edit);
        forEachImport(edit, [&](std::string &import, ImportKind) {
            import = pathToText(path.parent_path() / pathFromText(import));
        });
    }
    return recipe;
}

Privacy privacyOfRecipe(const proto::Recipe &recipe, const Path &path)
{
    return recipe.has_source() ? Privacy{recipe.source().is_closed_to_group(),
                                         recipe.source().is_closed_to_others()}
                               : privacyOf(path);
}

Edit editOf(const proto::Recipe &recipe)
{
    Edit edit;
    *edit.mutable_all()->mutable_edit() = recipe.edit();
    return edit;
}

} // namespace smith
