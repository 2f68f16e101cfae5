// Unsaved edits on disk, so that they outlive a crash. A journal is a recipe that also names its
// model, in a private folder of its own that is locked while its document is open.
#pragma once

#include "core/history/recipe.h"

#include <QLockFile>

#include <mutex>

namespace smith {

/// Safe on any thread. Its folder is made with the first edit.
class Journal
{
public:
    explicit Journal(const Path &root);
    /// Removes it: the document was closed on purpose.
    ~Journal();

    /// `steps` lead from the file of `storage` to the document. Does nothing if cancelled by the
    /// time it has its turn, since a later state follows.
    Result<> write(std::span<const History::Step> steps, const Storage &storage,
                   const Progress &progress);

private:
    void remove();

    std::mutex m_mutex;
    Path m_folder;
    std::unique_ptr<QLockFile> m_lock;
    TensorStore m_store;
};

/// One that a program which no longer runs has left. No other program is offered it meanwhile.
struct AbandonedJournal
{
    Path file;
    Result<proto::Recipe> recipe;
    std::unique_ptr<QLockFile> lock;

    bool isSourceUnchanged() const;
    void discard() const;
    /// So that it is not offered again. Returns the recipe's new path.
    Path setAside() const;
};

std::vector<Ref<AbandonedJournal>> findAbandonedJournals(const Path &root);

} // namespace smith
