// Unsaved edits on disk, so that they outlive a crash. A journal is a recipe that also names its
// model, in the document's folder.
#pragma once

#include "core/io/reader.h"
#include "core/transform/history/document_folder.h"
#include "core/transform/history/recipe.h"

#include <mutex>

namespace smith {

/// Safe on any thread.
class Journal
{
public:
    explicit Journal(std::shared_ptr<DocumentFolder> folder);
    /// Removes it: the document was closed on purpose.
    ~Journal();

    /// `steps` lead to the document from the file of `storage` or, if there is one, from `base`, a
    /// model as it was opened. Does nothing if cancelled by the time it has its turn, since a later
    /// state follows.
    Result<> write(std::span<const History::Step> steps, const Ref<Model> &base,
                   const Storage &storage, const Progress &progress);

private:
    void remove();
    Result<> copyBase(const Ref<Model> &base, const Path &copy, const Progress &progress);

    std::mutex m_mutex;
    std::shared_ptr<DocumentFolder> m_folder;
    Ref<Model> m_copiedBase;
};

/// A journal that was left by a program that no longer runs. No other program is offered it
/// meanwhile.
struct AbandonedJournal
{
    Path file;
    Result<Recipe> recipe;
    std::shared_ptr<QLockFile> lock;

    /// Blank if the journal cannot be read.
    proto::JournalSource source() const
    {
        return recipe && recipe->source ? *recipe->source : proto::JournalSource();
    }
    bool isSourceUnchanged() const;
    bool canBeRestored() const
    {
        return recipe && (source().has_base_path() || isSourceUnchanged());
    }
    /// The model that its edits start from, and the file's place and stamp as they were.
    Result<OpenedModel> openStart() const;
    /// Hands the journal's folder to the document that has its edits now.
    std::shared_ptr<DocumentFolder> takeFolder() const;
    void discard() const;
    /// Moves the journal away, so that it is not offered again. Returns the recipe's new path.
    Path setAside() const;
};

/// Also removes the folders that a crash has left without a journal.
std::vector<Ref<AbandonedJournal>> findAbandonedJournals(const Path &root);

} // namespace smith
