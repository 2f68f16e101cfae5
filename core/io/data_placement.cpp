#include "core/io/data_placement.h"

#include "core/base/system/atomic_file.h"
#include "core/base/text.h"
#include "core/model/bytes/patchwork.h"

#include <ranges>

namespace smith {
namespace {

// "w.data", "w-2.data", "w-3.data", ...
std::string numberedLocation(const Path &location, int number)
{
    if (number == 1)
        return pathToText(location);
    return pathToText(location.parent_path() / formatted("{}-{}{}", pathToText(location.stem()),
                                                         number, pathToText(location.extension())));
}

// The gaps between the parts read as zeros.
Ref<ByteSource> bytesAtOffsets(const DataParts &parts)
{
    const std::uint64_t size = parts.rbegin()->first + parts.rbegin()->second->size();
    return std::make_shared<ByteSource>(
        size, [parts](std::uint64_t offset, std::span<char> into) -> Result<> {
            std::ranges::fill(into, '\0');
            const std::uint64_t end = offset + into.size();
            for (auto part = std::prev(parts.upper_bound(offset));
                 part != parts.end() && part->first < end; ++part) {
                const std::uint64_t from = std::max(offset, part->first);
                if (const std::uint64_t to = std::min(end, part->first + part->second->size());
                    from < to)
                    TRY(part->second->read(from - part->first,
                                           into.subspan(from - offset, to - from)));
            }
            return {};
        });
}

Result<> writeParts(const DataParts &parts, AtomicFile &file, const Progress &progress)
{
    const std::uint64_t size = parts.rbegin()->first + parts.rbegin()->second->size();
    std::uint64_t written = 0;
    const auto write = [&](std::string_view part) -> Result<> {
        TRY(file.write(part));
        written += part.size();
        return progress.advance(written, size);
    };
    for (const auto &[offset, bytes] : parts) {
        if (offset > written)
            TRY(file.skip(offset - std::exchange(written, offset)));
        Patchwork piece;
        piece.append(bytes);
        TRY(piece.streamTo(write, nullptr));
    }
    return {};
}

} // namespace

DataPlacement::DataPlacement(Path destination, Privacy privacy, const Progress &progress)
    : m_destination(std::move(destination)), m_privacy(privacy), m_progress(progress)
{}

DataPlacement::~DataPlacement()
{
    m_pending.clear();
    std::error_code ignored;
    for (const Path &path : m_created | std::views::reverse)
        std::filesystem::remove(path, ignored);
}

Path DataPlacement::locationFor(const DataFile &file) const
{
    namespace fs = std::filesystem;

    std::error_code error;
    const Path folder = fs::weakly_canonical(m_destination.parent_path(), error);
    Path location = file.location;
    // A subfolder that is a link could lead anywhere, into a cache for one.
    const Path subfolder = (folder / location).lexically_normal().parent_path();
    if (fs::weakly_canonical(subfolder, error) != subfolder ||
        (fs::exists(subfolder, error) && !fs::is_directory(subfolder, error)))
        location = location.filename();
    return location;
}

Result<Ref<DataFile>> DataPlacement::place(const Ref<DataFile> &file)
{
    TRY_ASSIGN(const Ref<InputFile> source, file->open());
    return placeNear(locationFor(*file),
                     {{{0, bytesInFile(source, {0, source->size()})}}, source.get()}, {});
}

Result<Ref<DataFile>> DataPlacement::placeParts(const DataFile &file, const DataParts &parts)
{
    return placeNear(locationFor(file), {parts}, {});
}

Result<bool> DataPlacement::hasCopyOf(const Ref<DataFile> &file) const
{
    return holds(file->location, {{0, bytesInFile(file, {0, file->stamp.size})}});
}

Result<bool> DataPlacement::holds(const std::string &location, const DataParts &parts) const
{
    namespace fs = std::filesystem;
    std::error_code error;
    const auto found = std::make_shared<const DataFile>(findDataFile(m_destination, location));
    // Python's onnx rejects data that is a link, of either kind.
    if (!found->open() || fs::is_symlink(m_destination.parent_path() / location, error) ||
        fs::hard_link_count(found->path, error) != 1)
        return false;
    return haveSameBytes(*bytesAtOffsets(parts), *bytesInFile(found, {0, found->stamp.size}),
                         m_progress);
}

Result<> DataPlacement::commit()
{
    for (const auto &[path, file] : std::exchange(m_pending, {})) {
        TRY(file->commit(AtomicFile::Existing::Keep));
        m_created.push_back(path);
    }
    return {};
}

Result<Ref<DataFile>> DataPlacement::placeNew(const DataParts &parts, const Storage &storage)
{
    // ONNX's checker rejects a location with two dots in a row.
    std::string name = pathToText(m_destination.filename()) + ".data";
    while (name.contains(".."))
        name.erase(name.find(".."), 1);
    return placeNear(name, {parts}, storage);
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
        if (path == fs::weakly_canonical(m_destination, error) || isNamedInMemory ||
            m_pending.contains(path))
            continue;
        if (!fs::exists(fs::symlink_status(path, error)))
            return write(content, candidate);
        TRY_ASSIGN(const bool isSame, holds(candidate, content.parts));
        if (isSame)
            return *m_placed
                        .insert(std::make_shared<const DataFile>(
                            findDataFile(m_destination, candidate)))
                        .first;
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
    std::error_code error;
    const Path path = std::filesystem::weakly_canonical(folder, error) / relative.filename();
    TRY_ASSIGN(auto file, AtomicFile::create(path, m_privacy));
    TRY(content.file != nullptr
            ? Patchwork(ByteRange{0, content.file->size()}).writeTo(*file, content.file, m_progress)
            : writeParts(content.parts, *file, m_progress));
    TRY_ASSIGN(const FileStamp stamp, file->sync());
    m_pending[path] = std::move(file);
    constexpr std::size_t mostOpenFiles = 16;
    if (m_pending.size() >= mostOpenFiles)
        TRY(commit());
    return *m_placed
                .insert(std::make_shared<const DataFile>(location, DataFile::State::Present, path,
                                                         stamp))
                .first;
}

} // namespace smith
