#include "core/io/destination.h"

#include "core/base/system/atomic_file.h"
#include "core/base/text.h"

namespace smith {

Result<Path> followLinks(Path path)
{
    std::error_code error;
    for (int hops = 0; std::filesystem::is_symlink(path, error); ++hops) {
        if (hops == 40) {
            return fail(ErrorCode::Unwritable, "cannot write {}: its symbolic links form a loop",
                        shownPath(path));
        }
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    }
    return path;
}

bool isSamePlace(const Path &a, const Path &b)
{
    std::error_code error;
    return !a.empty() && std::filesystem::weakly_canonical(a, error) ==
                             std::filesystem::weakly_canonical(b, error);
}

Result<> checkDestination(const Storage &storage, const Path &destination, NewerFile newerFile)
{
    const std::string name = shownPath(destination);
    if (isInSharedCache(destination)) {
        return fail(ErrorCode::SharedCache,
                    "{} belongs to a cache whose files are shared, such as Hugging Face's; save "
                    "somewhere else",
                    name);
    }
    for (const auto &[named, file] : storage.dataFiles) {
        if (isSamePlace(file->path, destination)) {
            return fail(ErrorCode::Unwritable,
                        "cannot write {}: it holds this model's weights; choose another name",
                        name);
        }
    }
    if (std::ranges::any_of(storage.otherSources.paths,
                            std::bind_front(isSamePlace, destination)) &&
        !isSamePlace(storage.path, destination))
        return fail(ErrorCode::Unwritable,
                    "cannot write {}: it is one of the inputs; choose another name", name);
    if (newerFile == NewerFile::Refuse && isSamePlace(storage.path, destination)) {
        if (const auto now = stampOf(destination); now && now != storage.stamp) {
            return fail(ErrorCode::TargetChanged,
                        "another program changed {} after it was opened or saved", name);
        }
    }
    return {};
}

Result<std::unique_ptr<AtomicFile>> createDerivedFile(const Path &path, FileKind kind,
                                                      const Storage &model)
{
    std::error_code error;
    const Path destination = std::filesystem::absolute(path, error);
    if (isSamePlace(model.path, destination))
        return fail(ErrorCode::Unwritable,
                    "cannot write {}: it is the model itself; choose another name",
                    shownPath(path));
    TRY(checkDestination(model, destination, NewerFile::Refuse));
    TRY_ASSIGN(const Path target, followLinks(destination));
    TRY(checkKind(destination, kind));
    return AtomicFile::create(target, sourcesOf(model).privacy);
}

Result<> writeDerivedFile(std::string_view bytes, const Path &path, FileKind kind,
                          const Storage &model)
{
    TRY_ASSIGN(const auto file, createDerivedFile(path, kind, model));
    TRY(file->write(bytes));
    TRY(file->sync());
    return file->commit(AtomicFile::Existing::Replace);
}

} // namespace smith
