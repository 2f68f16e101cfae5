// Where a model is on disk, as of its opening or its last save.
#pragma once

#include "core/io/data_file.h"

#include <map>
#include <set>

namespace smith {

struct Storage
{
    Path path; // absolute, with links kept; empty if the model was never on disk
    std::optional<FileStamp> stamp;
    /// By the location that the tensors in memory have. After a Save As, the file on disk may be a
    /// copy with another name.
    std::map<std::string, Ref<DataFile>> dataFiles;
    /// Those of their locations that the saved file does not name. Undo may bring them back.
    std::set<std::string> unusedLocations;

    /// Tensors that a save has moved in or out of a data file, as it stored them. Later saves do
    /// the same, so that they write no further data file.
    std::map<Ref<Tensor>, Ref<Tensor>> moved;

    /// The file that was opened, if that was text.
    Ref<InputFile> textFile;
};

/// The first of the model's files that another program has changed, replaced or removed.
std::optional<Path> findChangedFile(const Storage &storage);

/// Whether `path` leads into a store of files that are named after their content and shared
/// between models, so that writing there would damage all of them.
bool isInSharedCache(const Path &path);

} // namespace smith
