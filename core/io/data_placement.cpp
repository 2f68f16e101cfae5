#include "core/io/data_placement.h"

#include "core/base/text.h"
#include "core/io/patchwork.h"

#include <ranges>

namespace smith {
namespace {

Result<bool> haveSameContent(const InputFile &source, const DataFile &other,
                             const Progress &progress)
{
    if (other.stamp.size != source.size())
        return false;
    const auto file = other.open();
    if (!file)
        return false;
    constexpr std::uint64_t step = std::uint64_t{1} << 20U;
    std::string ours;
    std::string theirs;
    for (std::uint64_t offset = 0; offset < source.size() && ours == theirs; offset += step) {
        ours.resize(std::min(step, source.size() - offset));
        theirs.resize(ours.size());
        TRY(source.read(offset, ours));
        TRY((*file)->read(offset, theirs));
        TRY(progress.advance(offset, source.size()));
    }
    TRY(source.verifyUnchanged());
    return ours == theirs;
}

// "w.data", "w-2.data", "w-3.data", ...
std::string numberedLocation(const Path &location, int number)
{
    if (number == 1)
        return location.string();
    return (location.parent_path() /
            std::format("{}-{}{}", location.stem().string(), number, location.extension().string()))
        .string();
}

} // namespace

DataPlacement::DataPlacement(Path destination, const Progress &progress)
    : m_destination(std::move(destination)), m_progress(progress)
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

    for (int number = 1;; ++number) {
        const std::string candidate = numberedLocation(location, number);
        const Path path = (folder / candidate).lexically_normal();
        if (path == fs::weakly_canonical(m_destination, error))
            continue;
        if (!fs::exists(fs::symlink_status(path, error)))
            return copy(*source, candidate);
        DataFile existing = findDataFile(m_destination, candidate);
        // Python's onnx rejects data that is a link.
        if (existing.state != DataFile::State::Present || fs::is_symlink(path, error))
            continue;
        TRY_ASSIGN(const bool isSame, haveSameContent(*source, existing, m_progress));
        if (isSame)
            return std::make_shared<DataFile>(std::move(existing));
    }
}

Result<Ref<DataFile>> DataPlacement::copy(const InputFile &source, const std::string &location)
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
    TRY(file->limitPermissionsTo(source));
    TRY(Patchwork(ByteRange{0, source.size()}).writeTo(*file, source, m_progress));
    TRY(file->sync());
    TRY(file->commit(AtomicFile::Existing::Keep));
    m_created.push_back(path);
    return std::make_shared<DataFile>(findDataFile(m_destination, location));
}

} // namespace smith
