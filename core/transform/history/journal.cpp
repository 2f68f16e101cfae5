#include "core/transform/history/journal.h"

#include "core/base/system/atomic_file.h"
#include "core/base/text.h"
#include "core/model/bytes/patchwork.h"

namespace smith {
namespace {

constexpr std::string_view journalName = "edits.textproto";
constexpr std::string_view baseName = "base.onnx";
constexpr Privacy onlyForOwner{true, true};

proto::JournalSource sourceOf(const Path &path, const FileStamp &stamp)
{
    proto::JournalSource source;
    source.set_path(pathToText(path));
    source.set_size(stamp.size);
    source.set_modified_seconds(stamp.modifiedSeconds);
    source.set_modified_nanoseconds(stamp.modifiedNanoseconds);
    return source;
}

} // namespace

Journal::Journal(std::shared_ptr<DocumentFolder> folder) : m_folder(std::move(folder)) {}

Journal::~Journal()
{
    std::error_code ignored;
    if (const Path folder = m_folder->path(); !folder.empty())
        std::filesystem::remove(folder / journalName, ignored);
}

// The copies of imports stay, since undo and redo may need them.
void Journal::remove()
{
    const Path folder = m_folder->path();
    if (folder.empty())
        return;
    std::error_code ignored;
    for (const std::string_view name : {journalName, baseName})
        std::filesystem::remove(folder / name, ignored);
    m_copiedBase = nullptr;
    m_folder->removeIfEmpty();
}

Result<> Journal::copyBase(const Ref<Model> &base, const Path &copy, const Progress &progress)
{
    // After a recovery, the copy is the very file that was opened.
    if (base == m_copiedBase || stampOf(copy) == base->source->stamp())
        return {};
    TRY_ASSIGN(const auto file, AtomicFile::create(copy, onlyForOwner));
    TRY(Patchwork(ByteRange{0, base->source->size()}).writeTo(*file, base->source.get(), progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Replace));
    m_copiedBase = base;
    return {};
}

Result<> Journal::write(std::span<const History::Step> steps, const Ref<Model> &base,
                        const Storage &storage, const Progress &progress)
{
    const std::scoped_lock turn(m_mutex);
    TRY(progress.advance(0, 0));
    if (steps.empty() && !base) {
        remove();
        return {};
    }
    TRY_ASSIGN(const Path folder, m_folder->makeRecoverable());
    proto::JournalSource source = sourceOf(storage.path, storage.stamp.value_or(FileStamp()));
    Privacy privacy = storage.otherSources.privacy;
    if (base) {
        TRY(copyBase(base, folder / baseName, progress));
        source.set_base_path(pathToText(storage.openedPath));
        privacy.add(storage.privacy);
    }
    if (privacy.isClosedToGroup)
        source.set_is_closed_to_group(true);
    if (privacy.isClosedToOthers)
        source.set_is_closed_to_others(true);
    // The paths are relative, since the folder is renamed if the user keeps it as a recipe.
    const auto relativePath = [&](const Import &import) -> Result<Path> {
        return m_folder->holds(import.path) ? import.path.lexically_relative(folder) : import.path;
    };
    TRY_ASSIGN(const std::string text, recipeText(source, recordedEdits(steps), relativePath));
    TRY_ASSIGN(const auto file, AtomicFile::create(folder / journalName, onlyForOwner));
    TRY(file->write(text));
    TRY(file->sync());
    return file->commit(AtomicFile::Existing::Replace);
}

bool AbandonedJournal::isSourceUnchanged() const
{
    const auto stamp = recipe ? stampOf(pathFromText(source().path())) : std::nullopt;
    return stamp && stamp->size == source().size() &&
           stamp->modifiedSeconds == source().modified_seconds() &&
           stamp->modifiedNanoseconds == source().modified_nanoseconds();
}

Result<OpenedModel> AbandonedJournal::openStart() const
{
    const proto::JournalSource source = this->source();
    const Path path = pathFromText(source.path());
    TRY_ASSIGN(OpenedModel opened, source.has_base_path()
                                       ? openCopyOfModel(file.parent_path() / baseName,
                                                         pathFromText(source.base_path()))
                                       : openModel(path));
    opened.storage.otherSources.privacy = {source.is_closed_to_group(),
                                           source.is_closed_to_others()};
    if (!source.has_base_path())
        return opened;
    opened.storage.path = path;
    // The file on disk is a later state, which may have other data files than this one.
    opened.storage.unusedFiles.insert_range(opened.storage.dataFiles | std::views::keys);
    // With no stamp, a save asks before it replaces a file that has changed since.
    opened.storage.stamp = isSourceUnchanged() ? stampOf(path) : std::nullopt;
    return opened;
}

std::shared_ptr<DocumentFolder> AbandonedJournal::takeFolder() const
{
    return std::make_shared<DocumentFolder>(file.parent_path(), lock);
}

void AbandonedJournal::discard() const
{
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    removeInBackground(file.parent_path(), lock);
}

Path AbandonedJournal::setAside() const
{
    const Path folder = file.parent_path();
    const Path kept = folder.parent_path() /
                      ("kept-" + pathToText(folder.filename()).substr(documentFolderPrefix.size()));
    lock->unlock();
    std::error_code error;
    std::filesystem::rename(folder, kept, error);
    return error ? file : kept / journalName;
}

std::vector<Ref<AbandonedJournal>> findAbandonedJournals(const Path &root)
{
    std::vector<Ref<AbandonedJournal>> journals;
    std::error_code error;
    for (const auto &entry : std::filesystem::directory_iterator(root, error)) {
        const Path file = entry.path() / journalName;
        const auto lock = pathToText(entry.path().filename()).starts_with(documentFolderPrefix)
                              ? lockDocumentFolder(entry.path())
                              : nullptr;
        if (lock && stampOf(file))
            journals.push_back(std::make_shared<AbandonedJournal>(file, readRecipe(file), lock));
        else if (lock)
            removeInBackground(entry.path(), lock);
    }
    return journals;
}

} // namespace smith
