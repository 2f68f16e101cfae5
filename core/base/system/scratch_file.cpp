#include "core/base/system/scratch_file.h"

#include "core/base/system/file_calls.h"

#include <fcntl.h>
#include <linux/falloc.h>
#include <mutex>
#include <unistd.h>

namespace smith {

Result<ScratchFile> ScratchFile::create()
{
    ScratchFile file;
    std::error_code error;
    file.m_path = temporaryBeside(std::filesystem::temp_directory_path(error) / "");
    file.m_descriptor =
        Descriptor(::open(file.m_path.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
    if (!file.m_descriptor || ::unlink(file.m_path.c_str()) != 0)
        return writeFailure(file.m_path);
    return file;
}

Path ScratchFile::heldPath() const
{
    return descriptorPath(m_descriptor);
}

Result<std::shared_ptr<const InputFile>> ScratchFile::finish() &&
{
    const auto stamp = stampOfOpen(m_descriptor);
    if (!stamp)
        return readFailure(m_path);
    return std::make_shared<const InputFile>(std::move(m_descriptor), m_path, *stamp);
}

Result<std::shared_ptr<ScratchRegion>> ScratchRegion::allocate(std::uint64_t size)
{
    static std::mutex mutex;
    static std::weak_ptr<const ScratchFile> shared;
    static std::uint64_t end = 0;

    const std::scoped_lock lock(mutex);
    std::shared_ptr<const ScratchFile> file = shared.lock();
    if (!file) {
        TRY_ASSIGN(ScratchFile created, ScratchFile::create());
        file = std::make_shared<const ScratchFile>(std::move(created));
        shared = file;
        end = 0;
    }
    const ByteRange range{end, size};
    end = range.end();
    return std::make_shared<ScratchRegion>(std::move(file), range);
}

ScratchRegion::ScratchRegion(std::shared_ptr<const ScratchFile> file, ByteRange range)
    : m_file(std::move(file)), m_range(range)
{}

ScratchRegion::~ScratchRegion()
{
    // Where the file system has no holes, the room comes back with the last region.
    ::fallocate(m_file->m_descriptor.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                static_cast<off_t>(m_range.offset), static_cast<off_t>(m_range.size));
}

Result<> ScratchRegion::write(std::uint64_t offset, std::string_view bytes) const
{
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(m_file->m_descriptor.number(), bytes.data(), bytes.size(),
                                         static_cast<off_t>(m_range.offset + offset));
        if (written < 0 && errno != EINTR)
            return writeFailure(m_file->m_path);
        const auto count = static_cast<std::size_t>(std::max<ssize_t>(written, 0));
        bytes.remove_prefix(count);
        offset += count;
    }
    return {};
}

Result<> ScratchRegion::read(std::uint64_t offset, std::span<char> into) const
{
    if (!readAll(m_file->m_descriptor, m_range.offset + offset, into))
        return readFailure(m_file->m_path);
    return {};
}

} // namespace smith
