// The private folder of an open document. It holds the journal, and a copy of each file that an
// edit took in, so that nothing which happens to the original matters afterwards.
#pragma once

#include "core/transform/framework/imports.h"

#include <QLockFile>

#include <mutex>

namespace smith {

/// Safe on any thread. It is made when it is first needed, and locked for as long as it is in use.
class DocumentFolder
{
public:
    /// Below `root`. If that is empty or cannot be written, among the temporary files.
    explicit DocumentFolder(Path root = {});
    /// Takes over one that a crash has left.
    DocumentFolder(Path folder, std::shared_ptr<QLockFile> lock);
    DocumentFolder(const DocumentFolder &) = delete;
    DocumentFolder &operator=(const DocumentFolder &) = delete;
    /// Removes it in the background.
    ~DocumentFolder();

    /// Makes it, and returns its path. Fails unless that is below the root, where the next start
    /// looks for it.
    Result<Path> makeRecoverable();
    /// Empty until it is made.
    Path path() const;
    bool holds(const Path &file) const;
    void removeIfEmpty();

    /// Copies what the edit read from files. The result rests on the copies alone, and its
    /// `replayable` names them. `before` is the snapshot to which the edit was applied.
    Result<Applied> copyImports(const Ref<Model> &before, Applied applied, const Progress &progress,
                                const Analyzer &analyzer = {});

private:
    Result<> make();
    Result<Path> makeSubfolder();

    mutable std::mutex m_mutex;
    const Path m_root;
    Path m_path;
    std::shared_ptr<QLockFile> m_lock;
    int m_lastSubfolder = 0;
};

/// How the name of a document's folder starts.
constexpr std::string_view documentFolderPrefix = "open-";

/// Null while the program that has the folder runs.
std::shared_ptr<QLockFile> lockDocumentFolder(const Path &folder);

/// Returns at once, since it can take seconds to free gigabytes. The lock lasts until the end.
void removeInBackground(const Path &folder, std::shared_ptr<QLockFile> lock);

} // namespace smith
