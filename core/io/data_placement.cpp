#include "core/io/data_placement.h"

#include "core/base/text.h"
#include "core/bytes/patchwork.h"
#include "core/system/atomic_file.h"

#include <ranges>

namespace smith {
namespace {

// "w.data", "w-2.data", "w-3.data", ...
std::string numberedLocation(const Path &location, int number)
{
    if (number == 1)
        return pathToText(location);
    return pathToText(location.parent_path() / std::format("{}-{}{}", pathToText(location.stem()),
                                                           number,
                                                           pathToText(location.extension())));
}

} // namespace

DataPlacement::DataPlacement(Path destination, const InputFile &opened, const Progress &progress)
    : m_destination(std::move(destination)), m_opened(opened), m_progress(progress)
{}

DataPlacement::~DataPlacement()
{
    std::error_code ignored;
    for (const Path &path : m_created | std::views::reverse)
        std::filesystem::remove(path, ignored);
}

Result<Ref<DataFile>> DataPlacement::place(const Ref<DataFile> &file)
{
    namespace fs = std::filesystem;
    TRY_ASSIGN(const Ref<InputFile> source, file->open());

    std::error_code error;
    const Path folder = fs::weakly_canonical(m_destination.parent_path(), error);
    Path location = file->location;
    // A subfolder that is a link could lead anywhere, into a cache for one.
    const Path subfolder = (folder / location).lexically_normal().parent_path();
    if (fs::weakly_canonical(subfolder, error) != subfolder ||
        (fs::exists(subfolder, error) && !fs::is_directory(subfolder, error)))
        location = location.filename();
    return placeNear(location, {bytesInFile(source, {0, source->size()}), source.get()}, {});
}

Result<Ref<DataFile>> DataPlacement::placeNew(const Ref<ByteSource> &bytes, const Storage &storage)
{
    // ONNX's checker rejects a location with two dots in a row.
    std::string name = pathToText(m_destination.filename()) + ".data";
    while (name.contains(".."))
        name.erase(name.find(".."), 1);
    return placeNear(name, {bytes}, storage);
}

Result<Ref<DataFile>> DataPlacement::placeNear(const Path &location, const Content &content,
                                               const Storage &avoided)
{
    namespace fs = std::filesystem;
    std::error_code error;
    const Path folder = fs::weakly_canonical(m_destination.parent_path(), error);
    for (int number = 1;; ++number) {
        const std::string candidate = numberedLocation(location, number);
        const Path path = (folder / candidate).lexically_normal();
        const bool isNamedInMemory = std::ranges::any_of(avoided.dataFiles, [&](const auto &entry) {
            return entry.first->location == candidate && stampOf(path) != entry.second->stamp;
        });
        if (path == fs::weakly_canonical(m_destination, error) || isNamedInMemory)
            continue;
        if (!fs::exists(fs::symlink_status(path, error)))
            return write(content, candidate);
        auto found = std::make_shared<const DataFile>(findDataFile(m_destination, candidate));
        // Python's onnx rejects data that is a link.
        if (!found->open() || fs::is_symlink(path, error))
            continue;
        TRY_ASSIGN(
            const bool isSame,
            haveSameBytes(*content.bytes, *bytesInFile(found, {0, found->stamp.size}), m_progress));
        if (isSame)
            return found;
    }
}

Result<Ref<DataFile>> DataPlacement::write(const Content &content, const std::string &location)
{
    const Path relative = Path(location).lexically_normal();
    Path folder = m_destination.parent_path();
    for (const Path &part : relative.parent_path()) {
        folder /= part;
        std::error_code error; // creating the file reports it
        if (std::filesystem::create_directory(folder, error))
            m_created.push_back(folder);
    }
    const Path path = folder / relative.filename();
    TRY_ASSIGN(const auto file, AtomicFile::create(path));
    TRY(file->limitPermissionsTo(content.file != nullptr ? *content.file : m_opened));
    Patchwork pieces;
    if (content.file != nullptr)
        pieces.append(ByteRange{0, content.file->size()});
    else
        pieces.append(content.bytes);
    TRY(pieces.writeTo(*file, content.file, m_progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Keep));
    m_created.push_back(path);
    return std::make_shared<DataFile>(findDataFile(m_destination, location));
}

} // namespace smith
