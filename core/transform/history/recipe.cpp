#include "core/transform/history/recipe.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/text/text_file.h"
#include "core/io/text/versioned_message.h"
#include "core/transform/framework/dry_run.h"
#include "core/transform/framework/field_roles.h"
#include "core/transform/framework/registry.h"
#include "core/transform/history/recipe_attachments.h"
#include "proto/edits.pb.h"

#include <QRegularExpression>

namespace smith {
namespace {

Result<std::string> textOfEdits(std::span<const RecordedEdit> edits, const ImportStore &store)
{
    std::string text;
    for (const RecordedEdit &recorded : edits) {
        proto::Recipe one;
        TRY_ASSIGN(const Edit stored,
                   withStoredImports(recorded.edit, recorded.attachments, store));
        stored.wrapIn(*one.add_edit());
        TRY_ASSIGN(const std::string edit, messageAsText(one, TextFormat::Textproto));
        text += formatted("\n# {}\n{}", printable(recorded.summary), edit);
    }
    return text;
}

void setFlagsThatRecipesImply(Edit &edit)
{
    forEachField(edit, [](ProtoMessage &owner, const ProtoField &field) {
        if (roleOf(field) == proto::ON_IN_RECIPES &&
            !owner.GetReflection()->HasField(owner, &field))
            owner.GetReflection()->SetBool(&owner, &field, true);
    });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the registry sets this signature
Result<Edit> applyFromCommand(proto::EditList /*blank*/, const Arguments &given)
{
    return readRecipe(pathFromText(given.all("RECIPE").front())).transform(editOf);
}
REGISTER_FROM_COMMAND(applyFromCommand);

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

Result<std::string> recipeText(const std::optional<proto::JournalSource> &source,
                               std::span<const RecordedEdit> edits, const ImportStore &store)
{
    proto::Recipe header;
    header.set_version(recipeVersion);
    if (source)
        *header.mutable_source() = *source;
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

Result<Recipe> readRecipe(const Path &path)
{
    proto::Recipe recipe;
    if (const auto text = readVersionedMessage(path, recipeVersion, recipe); !text)
        return fail(ErrorCode::Unreadable, "cannot read the recipe {}: {}", shownPath(path),
                    text.error().message);
    Recipe read;
    if (recipe.has_source())
        read.source = recipe.source();
    for (const proto::Edit &wrapper : recipe.edit()) {
        Edit &edit = read.edits.emplace_back(Edit::unwrap(wrapper));
        setFlagsThatRecipesImply(edit);
        forEachImport(edit, [&](std::string &import, ImportKind) {
            import = pathToText(path.parent_path() / pathFromText(import));
        });
    }
    return read;
}

Privacy privacyOfRecipe(const Recipe &recipe, const Path &path)
{
    return recipe.source
               ? Privacy{recipe.source->is_closed_to_group(), recipe.source->is_closed_to_others()}
               : privacyOf(path);
}

Edit editOf(const Recipe &recipe)
{
    return Edit::inOrder(recipe.edits);
}

} // namespace smith
