#include "core/transform/framework/imports.h"

#include "core/io/npy.h"
#include "core/io/tensor_file.h"
#include "core/transform/framework/field_roles.h"

namespace smith {

void forEachImport(Edit &edit, const std::function<void(std::string &path, ImportKind)> &visit)
{
    forEachField(edit, [&](ProtoMessage &owner, const ProtoField &field) {
        const proto::FieldRole role = roleOf(field);
        const google::protobuf::Reflection &reflection = *owner.GetReflection();
        if ((role != proto::MODEL_FILE && role != proto::VALUES_FILE) ||
            !reflection.HasField(owner, &field))
            return;
        std::string path = reflection.GetString(owner, &field);
        visit(path, role == proto::MODEL_FILE ? ImportKind::Model : ImportKind::Values);
        reflection.SetString(&owner, &field, std::move(path));
    });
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
    Result<Path> copy;
    std::size_t index = 0;
    forEachImport(edit, [&](std::string &path, ImportKind kind) {
        if (copy)
            copy = store({pathFromText(path), kind,
                          index < attachments.size() ? attachments[index] : Attachment()});
        path = pathToText(copy.value_or(Path()));
        ++index;
    });
    TRY(copy);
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
