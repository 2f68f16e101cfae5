#include "core/transform/history/recipe_attachments.h"

#include "core/analysis/overview.h"
#include "core/io/save.h"
#include "core/io/writer.h"

#include <QCryptographicHash>

namespace smith {
namespace {

Result<Path> pathByContent(const Path &recipe, const Patchwork &content,
                           const Ref<InputFile> &source, std::string_view extension,
                           const Progress &progress)
{
    constexpr qsizetype digestBytes = 8;
    QCryptographicHash hash(QCryptographicHash::Blake2b_256);
    std::uint64_t done = 0;
    const auto add = [&](std::string_view part) {
        hash.addData(part);
        return progress.advance(done += part.size(), content.size());
    };
    TRY(content.streamTo(add, source));
    return Path(recipe) +=
           formatted(".{}{}", hash.result().first(digestBytes).toHex().toStdString(), extension);
}

// The copy rests on no file of the original's.
Result<Path> attachModel(const OpenedModel &original, const Path &recipe, const Storage &edited,
                         const Progress &progress)
{
    TRY_ASSIGN(Patchwork content, encodeModel(*original.model));
    for (const Ref<DataFile> &file : original.storage.dataFiles | std::views::keys)
        content.append(bytesInFile(file, {0, file->stamp.size}));
    TRY_ASSIGN(const Path path,
               pathByContent(recipe, content, original.model->source, ".onnx", progress));
    // The file may be a source already, if the edit came from this recipe. It has this content
    // then.
    Storage storage{.privacy = sourcesOf(edited).privacy};
    storage.privacy.add(sourcesOf(original.storage).privacy);
    const bool isHuge = totalWeights(*original.model).bytes > std::uint64_t{1} << 30U;
    TRY(saveModel(original.model, storage, path,
                  {.weights = isHuge ? WeightPlace::External : WeightPlace::Embedded}, progress));
    return path.filename();
}

Result<Path> attachValues(const ValuesFile &values, const Path &recipe, const Storage &edited,
                          const Progress &progress)
{
    TRY_ASSIGN(const Path path,
               pathByContent(recipe, values.bytes, nullptr, values.extension, progress));
    TRY_ASSIGN(const auto file,
               AtomicFile::create(std::filesystem::absolute(path), sourcesOf(edited).privacy));
    TRY(values.bytes.writeTo(*file, nullptr, progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Replace));
    return path.filename();
}

} // namespace

Result<Path> writeAttachment(const Import &import, const Path &recipe, const Storage &model,
                             const Progress &progress)
{
    if (import.kind == ImportKind::Model) {
        TRY_ASSIGN(const OpenedModel original, importedModel(import, progress));
        return attachModel(original, recipe, model, progress);
    }
    TRY_ASSIGN(const ValuesFile values, valuesFileOf(import, progress));
    return attachValues(values, recipe, model, progress);
}

} // namespace smith
