#include "core/transform/framework/imports.h"

#include "core/io/npy.h"
#include "core/io/tensor_file.h"

namespace smith {

void forEachImport(Edit &edit, const std::function<void(std::string &path, ImportKind)> &visit)
{
    if (edit.has_all()) {
        for (Edit &part : *edit.mutable_all()->mutable_edit())
            forEachImport(part, visit);
    } else if (edit.set_tensor().has_file()) {
        visit(*edit.mutable_set_tensor()->mutable_file(), ImportKind::Values);
    } else if (edit.has_join()) {
        visit(*edit.mutable_join()->mutable_file(), ImportKind::Model);
    } else if (edit.paste().has_file()) {
        visit(*edit.mutable_paste()->mutable_file(), ImportKind::Model);
    } else if (edit.shrink().has_inputs()) {
        for (auto &given : *edit.mutable_shrink()->mutable_inputs()->mutable_given()) {
            if (given.has_file())
                visit(*given.mutable_file(), ImportKind::Values);
        }
    }
}

Sources filesNamedBy(Edit edit)
{
    Sources files;
    forEachImport(edit,
                  [&](const std::string &path, ImportKind) { files.add(pathFromText(path)); });
    return files;
}

Result<Edit> withStoredImports(Edit edit, std::span<const Attachment> attachments,
                               const ImportStore &store)
{
    std::vector<std::pair<std::string *, ImportKind>> imports;
    forEachImport(edit,
                  [&](std::string &path, ImportKind kind) { imports.emplace_back(&path, kind); });
    for (std::size_t index = 0; index < imports.size(); ++index) {
        const auto [path, kind] = imports[index];
        TRY_ASSIGN(const Path copy,
                   store({pathFromText(*path), kind,
                          index < attachments.size() ? attachments[index] : Attachment()}));
        *path = pathToText(copy);
    }
    return edit;
}

Result<ValuesFile> valuesFileOf(const Import &import, const Progress &progress)
{
    ValuesFile file;
    if (const auto *values = std::get_if<TensorData>(&import.content)) {
        // A protobuf message cannot reach 2 GiB.
        const bool isHuge = values->bytes && values->bytes->size() > (std::uint64_t{1} << 30U);
        TRY_ASSIGN(file.bytes,
                   isHuge ? encodeNpy(*values, progress) : encodeTensorProto({*values}));
        file.extension = isHuge ? ".npy" : ".pb";
    } else {
        TRY_ASSIGN(const Ref<InputFile> original, InputFile::open(import.path));
        file.bytes.append(bytesInFile(original, {0, original->size()}));
        file.extension = pathToText(import.path.extension());
    }
    return file;
}

Result<OpenedModel> importedModel(const Import &import, const Progress &progress)
{
    const auto *read = std::get_if<OpenedModel>(&import.content);
    return read != nullptr ? *read : openModel(import.path, progress);
}

} // namespace smith
