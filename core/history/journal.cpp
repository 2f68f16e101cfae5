#include "core/history/journal.h"

#include "core/base/text.h"
#include "core/bytes/patchwork.h"
#include "core/system/atomic_file.h"

#include <QFile>
#include <QUuid>

namespace smith {
namespace {

constexpr std::string_view journalName = "edits.textproto";
constexpr std::string_view baseName = "base.onnx";
constexpr std::string_view activePrefix = "open-";

// However old it is, a lock holds while its process lives.
std::unique_ptr<QLockFile> lockOn(const Path &folder)
{
    auto lock = std::make_unique<QLockFile>(QFile::decodeName((folder / "lock").c_str()));
    lock->setStaleLockTime(0);
    return lock->tryLock() ? std::move(lock) : nullptr;
}

proto::Recipe::Source sourceOf(const Path &path, const FileStamp &stamp)
{
    proto::Recipe::Source source;
    source.set_path(pathToText(path));
    source.set_size(stamp.size);
    source.set_modified_seconds(stamp.modifiedSeconds);
    source.set_modified_nanoseconds(stamp.modifiedNanoseconds);
    return source;
}

} // namespace

Journal::Journal(const Path &root)
    : m_folder(root / std::format("{}{}", activePrefix,
                                  QUuid::createUuid().toString(QUuid::Id128).toStdString()))
{}

Journal::~Journal()
{
    remove();
}

void Journal::remove()
{
    std::error_code ignored;
    if (!m_lock)
        return;
    m_lock.reset();
    m_copiedBase = nullptr;
    std::filesystem::remove_all(m_folder, ignored);
}

Result<> Journal::copyBase(const Ref<Model> &base, const Progress &progress)
{
    if (base == m_copiedBase)
        return {};
    TRY_ASSIGN(const auto file, AtomicFile::create(m_folder / baseName));
    TRY(Patchwork(ByteRange{0, base->source->size()}).writeTo(*file, base->source.get(), progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Replace));
    m_copiedBase = base;
    return {};
}

Result<> Journal::write(std::span<const History::Step> steps, const Ref<Model> &base,
                        const Storage &storage, const Progress &progress)
{
    namespace fs = std::filesystem;
    const std::scoped_lock turn(m_mutex);
    TRY(progress.advance(0, 0));
    if (steps.empty() && !base) {
        remove();
        return {};
    }
    if (!m_lock) {
        std::error_code error;
        fs::create_directories(m_folder, error);
        for (const Path &folder : {m_folder.parent_path(), m_folder}) {
            if (!error)
                fs::permissions(folder, fs::perms::owner_all, error);
        }
        m_lock = error ? nullptr : lockOn(m_folder);
        if (!m_lock)
            return fail(ErrorCode::Unwritable, "cannot write in {}",
                        shownPath(m_folder.parent_path()));
        m_store = storeIn(m_folder, "values.", {});
    }
    proto::Recipe header;
    *header.mutable_source() = sourceOf(storage.path, storage.stamp.value_or(FileStamp()));
    if (base) {
        TRY(copyBase(base, progress));
        header.mutable_source()->set_base_path(pathToText(storage.openedPath));
    }
    TRY_ASSIGN(const std::string text, recipeText(header, steps, m_store));
    TRY_ASSIGN(const auto file, AtomicFile::create(m_folder / journalName));
    TRY(file->write(text));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Replace));
    std::error_code ignored; // the folder is closed to others in any case
    fs::permissions(m_folder / journalName, fs::perms::owner_read | fs::perms::owner_write,
                    ignored);
    return {};
}

bool AbandonedJournal::isSourceUnchanged() const
{
    const auto stamp = recipe ? stampOf(pathFromText(recipe->source().path())) : std::nullopt;
    return stamp && stamp->size == recipe->source().size() &&
           stamp->modifiedSeconds == recipe->source().modified_seconds() &&
           stamp->modifiedNanoseconds == recipe->source().modified_nanoseconds();
}

Result<OpenedModel> AbandonedJournal::openStart() const
{
    const proto::Recipe::Source &source = recipe.value().source();
    const Path path = pathFromText(source.path());
    if (!source.has_base_path())
        return openModel(path);
    TRY_ASSIGN(OpenedModel opened,
               openCopyOfModel(file.parent_path() / baseName, pathFromText(source.base_path())));
    opened.storage.path = path;
    // With no stamp, a save asks before it replaces a file that has changed since.
    opened.storage.stamp = isSourceUnchanged() ? stampOf(path) : std::nullopt;
    return opened;
}

void AbandonedJournal::discard() const
{
    std::error_code ignored;
    std::filesystem::remove(file,
                            ignored); // before the lock goes, so that nobody else is offered it
    lock->unlock();
    std::filesystem::remove_all(file.parent_path(), ignored);
}

Path AbandonedJournal::setAside() const
{
    const Path folder = file.parent_path();
    const Path kept = folder.parent_path() /
                      ("kept-" + pathToText(folder.filename()).substr(activePrefix.size()));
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
        if (auto lock =
                pathToText(entry.path().filename()).starts_with(activePrefix) && stampOf(file)
                    ? lockOn(entry.path())
                    : nullptr)
            journals.push_back(
                std::make_shared<AbandonedJournal>(file, readRecipe(file), std::move(lock)));
    }
    return journals;
}

} // namespace smith
