#include "core/io/storage.h"

namespace smith {

void Sources::add(const Path &path)
{
    if (!path.empty() && paths.insert(path).second)
        privacy.add(privacyOf(path));
}

void Sources::add(const Sources &other)
{
    paths.insert_range(other.paths);
    privacy.add(other.privacy);
}

Sources sourcesOf(const Storage &storage)
{
    Sources sources{.privacy = storage.privacy};
    sources.add(storage.path);
    for (const auto &[named, file] : storage.dataFiles) {
        sources.add(named->path);
        sources.add(file->path);
    }
    sources.add(storage.otherSources);
    return sources;
}

std::optional<Path> findChangedFile(const Storage &storage)
{
    if (storage.path.empty())
        return std::nullopt;
    if (stampOf(storage.path) != storage.stamp)
        return storage.path;
    for (const auto &[named, file] : storage.dataFiles) {
        const DataFile now = findDataFile(storage.path, file->location);
        if (!storage.unusedFiles.contains(named) &&
            (now.state != file->state || now.stamp != file->stamp))
            return storage.path.parent_path() / file->location;
    }
    return std::nullopt;
}

bool isInSharedCache(const Path &path)
{
    namespace fs = std::filesystem;
    std::error_code error;
    const Path target = fs::weakly_canonical(path, error);
    bool isHuggingFace = false;
    for (Path folder = target.parent_path(); folder.has_relative_path();
         folder = folder.parent_path()) {
        isHuggingFace =
            isHuggingFace || ((folder.filename() == "blobs" || folder.filename() == "snapshots") &&
                              fs::is_directory(folder.parent_path() / "blobs", error) &&
                              fs::is_directory(folder.parent_path() / "snapshots", error));
    }
    // git-annex and DVC link to files that nobody may write.
    const fs::perms anyWrite =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    const bool isLocked = (fs::status(target, error).permissions() & anyWrite) == fs::perms::none;
    return isHuggingFace || (isLocked && fs::is_symlink(path, error));
}

} // namespace smith
