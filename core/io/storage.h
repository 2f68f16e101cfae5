// Where a model is on disk, as of its opening or its last save.
#pragma once

#include "core/io/data_file.h"

#include <map>

namespace smith {

struct Storage
{
    Path path; // absolute, with links kept; empty if the model was never on disk
    std::optional<FileStamp> stamp;
    /// By the location that the tensors in memory have. After a Save As, the file on disk may be a
    /// copy with another name.
    std::map<std::string, Ref<DataFile>> dataFiles;
};

/// The first of the model's files that another program has changed, replaced or removed.
std::optional<Path> findChangedFile(const Storage &storage);

/// Whether `path` leads into a store of files that are named after their content and shared
/// between models, so that writing there would damage all of them.
bool isInSharedCache(const Path &path);

} // namespace smith
