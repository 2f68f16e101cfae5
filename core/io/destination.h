// Where a file may be written, given the files that a model rests on.
#pragma once

#include "core/base/system/atomic_file.h"
#include "core/io/file_kind.h"
#include "core/io/storage.h"

namespace smith {

/// What to do if another program has written the model's own path since it was opened or saved.
enum class NewerFile : std::uint8_t { Refuse, Overwrite };

/// Unlike canonical(), this also follows a link whose target does not exist yet.
Result<Path> followLinks(Path path);

bool isSamePlace(const Path &a, const Path &b);

/// Refuses a shared cache, the model's data files and its other sources.
Result<> checkDestination(const Storage &storage, const Path &destination, NewerFile newerFile);

/// For something taken from the model, such as a tensor. It never replaces one of the model's
/// sources or a file of another kind, and is as private as they are.
Result<std::unique_ptr<AtomicFile>> createDerivedFile(const Path &path, FileKind kind,
                                                      const Storage &model);
Result<> writeDerivedFile(std::string_view bytes, const Path &path, FileKind kind,
                          const Storage &model);

} // namespace smith
