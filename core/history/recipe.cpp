#include "core/history/recipe.h"

#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/save.h"
#include "core/io/tensor_file.h"
#include "core/system/atomic_file.h"
#include "core/text/text_file.h"

#include <QRegularExpression>

namespace smith {
namespace {

// The paths of the files that go into the model or into its runs.
void forEachImport(google::protobuf::RepeatedPtrField<Edit> &edits,
                   const std::function<void(std::string &)> &visit)
{
    for (Edit &edit : edits) {
        if (edit.has_all()) {
            forEachImport(*edit.mutable_all()->mutable_edit(), visit);
        } else if (edit.set_tensor().has_file()) {
            visit(*edit.mutable_set_tensor()->mutable_file());
        } else if (edit.has_join()) {
            visit(*edit.mutable_join()->mutable_file());
        } else if (edit.paste().has_file()) {
            visit(*edit.mutable_paste()->mutable_file());
        } else if (edit.shrink().has_inputs()) {
            for (auto &given : *edit.mutable_shrink()->mutable_inputs()->mutable_given()) {
                if (given.has_file())
                    visit(*given.mutable_file());
            }
        }
    }
}

// The copy rests on no file of the original's.
Result<> writeModelCopy(const OpenedModel &original, const Path &path, const Storage &edited)
{
    Storage storage;
    storage.otherSources = sourcesOf(edited);
    storage.otherSources.append_range(sourcesOf(original.storage));
    const bool isHuge = totalWeights(*original.model).bytes > std::uint64_t{1} << 30U;
    TRY(saveModel(original.model, storage, path,
                  {.weights = isHuge ? WeightPlace::External : WeightPlace::Embedded}));
    return {};
}

Result<std::string> textOfSteps(std::span<const History::Step> steps, const AttachmentStore &store)
{
    std::string text;
    for (const History::Step &step : steps) {
        proto::Recipe one;
        TRY_ASSIGN(*one.add_edit(), replayableEdit(step, store));
        TRY_ASSIGN(const std::string edit, messageAsText(one, TextFormat::Textproto));
        text += std::format("\n# {}\n{}", printable(step.summary), edit);
    }
    return text;
}

} // namespace

AttachmentStore storeIn(const Path &folder, const std::string &prefix, const Storage &model,
                        std::size_t firstNumber)
{
    using Key = std::tuple<Ref<ByteSource>, Ref<std::vector<std::string>>, Ref<Model>>;
    return [=, stored = std::map<Key, std::string>()](
               const Attachment &attachment) mutable -> Result<std::string> {
        const auto *other = std::get_if<OpenedModel>(&attachment);
        const TensorData values =
            other != nullptr ? TensorData() : std::get<TensorData>(attachment);
        const Key key(values.bytes, values.strings, other != nullptr ? other->model : nullptr);
        if (!stored.contains(key)) {
            const bool isHuge = values.bytes && values.bytes->size() > (std::uint64_t{1} << 30U);
            const char *extension = other != nullptr ? "onnx" : (isHuge ? "npy" : "pb");
            const std::string name =
                std::format("{}{}.{}", prefix, firstNumber + stored.size(), extension);
            TRY(other != nullptr ? writeModelCopy(*other, folder / name, model)
                                 : writeTensorFile({values}, folder / name, model));
            stored[key] = name;
        }
        return stored[key];
    };
}

Result<Edit> replayableEdit(const History::Step &step, const AttachmentStore &store)
{
    proto::EditList list;
    *list.add_edit() = step.replayable.value_or(step.edit);
    std::vector<std::string *> paths;
    forEachImport(*list.mutable_edit(), [&](std::string &path) { paths.push_back(&path); });
    for (const auto &[path, attachment] : std::views::zip(paths, step.attachments)) {
        if (!std::holds_alternative<std::monostate>(attachment)) {
            TRY_ASSIGN(*path, store(attachment));
        }
    }
    return list.edit(0);
}

Result<std::string> recipeText(proto::Recipe recipe, std::span<const History::Step> steps,
                               const AttachmentStore &store)
{
    recipe.set_version(recipeVersion);
    TRY_ASSIGN(const std::string header, messageAsText(recipe, TextFormat::Textproto));
    TRY_ASSIGN(const std::string edits, textOfSteps(steps, store));
    return "# Edits of an ONNX model. To replay them: onnxsmith apply MODEL THIS_FILE -o OUT\n" +
           header + edits;
}

std::vector<Path> filesNamedBy(const Edit &edit)
{
    proto::EditList list;
    *list.add_edit() = edit;
    std::vector<Path> files;
    forEachImport(*list.mutable_edit(),
                  [&](const std::string &path) { files.push_back(pathFromText(path)); });
    return files;
}

Result<> checkRecipePath(const Path &path, const Storage &model, ExistingRecipe existing)
{
    TRY(createDerivedFile(path, FileKind::Recipe, model));
    if (existing == ExistingRecipe::Extend && stampOf(path))
        TRY(readRecipe(path));
    return {};
}

Result<> writeRecipe(std::span<const History::Step> steps, const Path &path, const Storage &model,
                     ExistingRecipe existing)
{
    TRY_ASSIGN(const auto file, createDerivedFile(path, FileKind::Recipe, model));
    const bool extends = existing == ExistingRecipe::Extend && stampOf(path);
    const std::string prefix = pathToText(path.filename()) + ".";
    // The values that the recipe has already keep their files.
    std::size_t number = 1;
    const auto isTaken = [&](const char *extension) {
        return stampOf(path.parent_path() / std::format("{}{}.{}", prefix, number, extension))
            .has_value();
    };
    while (extends && std::ranges::any_of(std::array{"pb", "npy", "onnx"}, isTaken))
        ++number;
    const AttachmentStore store = storeIn(path.parent_path(), prefix, model, number);
    TRY_ASSIGN(std::string text,
               extends ? textOfSteps(steps, store) : recipeText({}, steps, store));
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
            std::format("it has version {}, and this program reads up to {}; use a later Onnxsmith",
                        version, recipeVersion));
    proto::Recipe recipe;
    if (const auto parsed = parseTextproto(*text, recipe); !parsed)
        return failure(parsed.error().message);
    if (recipe.version() != recipeVersion)
        return failure(std::format("it has to start with the line version: {}", recipeVersion));
    forEachImport(*recipe.mutable_edit(), [&](std::string &import) {
        import = pathToText(path.parent_path() / pathFromText(import));
    });
    return recipe;
}

Edit editOf(const proto::Recipe &recipe)
{
    Edit edit;
    *edit.mutable_all()->mutable_edit() = recipe.edit();
    return edit;
}

} // namespace smith
