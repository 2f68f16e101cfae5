#include "core/transform/history/document_folder.h"

#include "core/base/log.h"
#include "core/io/save.h"

#include <QFile>
#include <QThreadPool>
#include <QUuid>

namespace smith {
namespace {

constexpr std::string_view lockName = "lock";

bool makePrivateFolder(const Path &folder)
{
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::create_directories(folder, error); !error)
        fs::permissions(folder, fs::perms::owner_all, error);
    return !error;
}

// A copy keeps the name of its original, which reports show.
Result<Path> copyImport(const Import &import, const Path &folder, const Progress &progress)
{
    Path path = folder / (import.path.empty() ? Path("pasted") : import.path.stem());
    if (import.kind == ImportKind::Model) {
        TRY_ASSIGN(const OpenedModel original, importedModel(import, progress));
        TRY(saveModel(original.model, original.storage, path += ".onnx", {}, progress));
        return path;
    }
    TRY_ASSIGN(const ValuesFile values, valuesFileOf(import, progress));
    TRY_ASSIGN(const auto file, AtomicFile::create(path += values.extension));
    TRY(values.bytes.writeTo(*file, nullptr, progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Keep));
    return path;
}

} // namespace

DocumentFolder::DocumentFolder(Path root) : m_root(std::move(root)) {}

DocumentFolder::DocumentFolder(Path folder, std::shared_ptr<QLockFile> lock)
    : m_root(folder.parent_path()), m_path(std::move(folder)), m_lock(std::move(lock))
{}

DocumentFolder::~DocumentFolder()
{
    if (m_lock)
        removeInBackground(m_path, std::move(m_lock));
}

// The caller has the mutex.
Result<> DocumentFolder::make()
{
    if (m_lock)
        return {};
    const std::string name = formatted("{}{}", documentFolderPrefix,
                                       QUuid::createUuid().toString(QUuid::Id128).toStdString());
    std::error_code ignored;
    const Path folder =
        !m_root.empty() && makePrivateFolder(m_root) && makePrivateFolder(m_root / name)
            ? m_root / name
            : std::filesystem::temp_directory_path(ignored) / ("onnxsmith-" + name);
    m_lock = makePrivateFolder(folder) ? lockDocumentFolder(folder) : nullptr;
    if (!m_lock)
        return fail(ErrorCode::Unwritable, "cannot write in {}", shownPath(folder.parent_path()));
    m_path = folder;
    return {};
}

Result<Path> DocumentFolder::makeRecoverable()
{
    if (const std::scoped_lock turn(m_mutex); make() && m_path == m_root / m_path.filename())
        return m_path;
    removeIfEmpty(); // so that the next edit tries the root again
    return fail(ErrorCode::Unwritable, "cannot write in {}", shownPath(m_root));
}

Result<Path> DocumentFolder::makeSubfolder()
{
    const std::scoped_lock turn(m_mutex);
    TRY(make());
    // A folder that was taken over has some already.
    for (std::error_code error; !error;) {
        Path subfolder = m_path / std::to_string(++m_lastSubfolder);
        if (std::filesystem::create_directory(subfolder, error))
            return subfolder;
    }
    return fail(ErrorCode::Unwritable, "cannot write in {}", shownPath(m_path));
}

Path DocumentFolder::path() const
{
    const std::scoped_lock turn(m_mutex);
    return m_path;
}

bool DocumentFolder::holds(const Path &file) const
{
    const Path folder = path();
    return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

void DocumentFolder::removeIfEmpty()
{
    const std::scoped_lock turn(m_mutex);
    std::error_code ignored;
    if (!m_lock ||
        std::ranges::any_of(std::filesystem::directory_iterator(m_path, ignored),
                            [](const Path &entry) { return entry.filename() != lockName; }))
        return;
    m_lock.reset();
    std::filesystem::remove(std::exchange(m_path, {}), ignored);
}

Result<Applied> DocumentFolder::copyImports(const Ref<Model> &before, Applied applied,
                                            const Progress &progress, const Analyzer &analyzer)
{
    const std::vector<Attachment> attachments = std::exchange(applied.attachments, {});
    if (attachments.empty() || applied.model == before)
        return applied;
    std::vector<Path> subfolders;
    bool restsOnOriginal = false;
    const auto store = [&](const Import &import) -> Result<Path> {
        if (holds(import.path))
            return import.path;
        restsOnOriginal =
            restsOnOriginal || (import.kind == ImportKind::Model && !import.path.empty());
        TRY_ASSIGN(const Path subfolder, makeSubfolder());
        return copyImport(import, subfolders.emplace_back(subfolder), progress);
    };
    const auto replayable = withStoredImports(applied.replayable, attachments, store);
    qCInfo(filesLog) << "copy" << subfolders.size() << "imports:" << loggedOutcome(replayable);
    // The weights of a model stay in its files, so the edit is made again from the copy.
    Result<Applied> again = replayable.and_then([&](const Edit &edit) {
        return restsOnOriginal ? apply(before, edit, progress, analyzer) : applied;
    });
    if (!again) {
        for (const Path &subfolder : subfolders)
            removeInBackground(subfolder, nullptr);
        return again;
    }
    applied.replayable = *replayable;
    applied.model = again->model;
    applied.changes = std::move(again->changes);
    return applied;
}

std::shared_ptr<QLockFile> lockDocumentFolder(const Path &folder)
{
    auto lock = std::make_shared<QLockFile>(QFile::decodeName((folder / lockName).c_str()));
    // However old it is, a lock holds while its process lives.
    lock->setStaleLockTime(0);
    return lock->tryLock() ? lock : nullptr;
}

void removeInBackground(const Path &folder, std::shared_ptr<QLockFile> lock)
{
    QThreadPool::globalInstance()->start([folder, lock = std::move(lock)] {
        std::error_code ignored;
        for (const Path &entry : std::filesystem::directory_iterator(folder, ignored)) {
            if (!lock || entry.filename() != lockName)
                std::filesystem::remove_all(entry, ignored);
        }
        if (lock)
            lock->unlock();
        std::filesystem::remove(folder, ignored);
    });
}

} // namespace smith
