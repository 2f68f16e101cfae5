// The files that an edit reads, and the copies that take their place.
#pragma once

#include "core/model/bytes/patchwork.h"
#include "core/transform/framework/apply.h"

namespace smith {

enum class ImportKind : std::uint8_t { Model, Values };

/// Visits the path of each file that goes into the model or into its runs.
void forEachImport(Edit &edit, const std::function<void(std::string &path, ImportKind)> &visit);

Sources filesNamedBy(Edit edit);

struct Import
{
    Path path; // empty for the clipboard
    ImportKind kind = ImportKind::Model;
    /// What the edit read there. If it is empty, the file is read again.
    Attachment content;
};

/// Writes a copy, and returns the path by which the edit is to name it.
using ImportStore = std::function<Result<Path>(const Import &)>;

/// The edit with the paths that `store` gives. `attachments` are in the order of its imports.
Result<Edit> withStoredImports(Edit edit, std::span<const Attachment> attachments,
                               const ImportStore &store);

/// A file with the values of an import.
struct ValuesFile
{
    Patchwork bytes;
    std::string extension; // with its dot
};
Result<ValuesFile> valuesFileOf(const Import &import, const Progress &progress);

/// The model of an import.
Result<OpenedModel> importedModel(const Import &import, const Progress &progress);

} // namespace smith
