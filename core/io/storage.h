// Where a model is on disk, as of its opening or its last save.
#pragma once

#include "core/model/bytes/data_file.h"

#include <map>
#include <set>

namespace smith {

/// Files go by identity, since two models may both say `model.onnx.data`. The location only gives
/// them an order that is the same in each run.
struct ByLocation
{
    bool operator()(const Ref<DataFile> &a, const Ref<DataFile> &b) const
    {
        return std::tie(a->location, a->path, a) < std::tie(b->location, b->path, b);
    }
};
using DataFileSet = std::set<Ref<DataFile>, ByLocation>;

/// Files that something is made from. It never replaces one of them, and is open to no more readers
/// than they were, even if they have changed or gone since.
struct Sources
{
    std::set<Path> paths;
    Privacy privacy;

    void add(const Path &path);
    void add(const Sources &other);
};

struct Storage
{
    Path path; // absolute, with links kept; empty if the model was never on disk
    std::optional<FileStamp> stamp;
    /// For each data file that the tensors in memory name, the one that the file on disk does.
    /// After a Save As, that may be a copy with another name.
    std::map<Ref<DataFile>, Ref<DataFile>, ByLocation> dataFiles;
    /// The files among the keys that the saved model does not need. Undo may bring them back.
    DataFileSet unusedFiles;

    /// Tensors that a save has moved in or out of a data file, as it stored them. Later saves do
    /// the same, so that they write no further data file.
    std::map<Ref<Tensor>, Ref<Tensor>> moved;

    /// Where the model in memory was opened, and so where its tensors name their data files from.
    Path openedPath;
    /// The file that was opened, if that was text.
    Ref<InputFile> textFile;
    /// Who may read the model's file and its data files, as they were opened.
    Privacy privacy;
    /// Other files that went into it, or that a command reads: recipes, imported values, a second
    /// model.
    Sources otherSources;
};

/// All the files that it rests on. It takes a system call for each.
Sources sourcesOf(const Storage &storage);

/// The first of the model's files that another program has changed, replaced or removed.
std::optional<Path> findChangedFile(const Storage &storage);

/// Whether `path` leads into a store of files that are named after their content and shared
/// between models, so that writing there would damage all of them.
bool isInSharedCache(const Path &path);

} // namespace smith
