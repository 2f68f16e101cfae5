#include "core/base/system/files.h"

#include "core/base/system/file_calls.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace smith {

std::optional<FileStamp> stampOf(const Path &path)
{
    FileStatus status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    return stampFrom(status);
}

Privacy privacyOf(const Path &path)
{
    FileStatus status{};
    if (::stat(path.c_str(), &status) != 0)
        return {};
    return {(status.st_mode & S_IRGRP) == 0, (status.st_mode & S_IROTH) == 0};
}

Descriptor &Descriptor::operator=(Descriptor &&other) noexcept
{
    std::swap(m_number, other.m_number);
    return *this;
}

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        ::close(m_number);
}

InputFile::InputFile(Descriptor descriptor, Path path, FileStamp stamp)
    : m_descriptor(std::move(descriptor)), m_path(std::move(path)), m_stamp(stamp)
{}

Result<std::shared_ptr<const InputFile>> InputFile::open(const Path &path)
{
    // Without O_NONBLOCK, opening a pipe would wait for its writer.
    Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    FileStatus status{};
    if (!descriptor || ::fstat(descriptor.number(), &status) != 0)
        return readFailure(path);
    if (!S_ISREG(status.st_mode)) {
        return fail(ErrorCode::Unreadable, "{} is {}", shownPath(path),
                    S_ISDIR(status.st_mode) ? "a folder; choose the .onnx file in it"
                                            : "a pipe or a device, not a file");
    }
    return std::make_shared<const InputFile>(std::move(descriptor), path, stampFrom(status));
}

Result<std::shared_ptr<const InputFile>> InputFile::inMemory(std::string_view bytes,
                                                             const Path &name)
{
    Descriptor descriptor(static_cast<int>(::syscall(SYS_memfd_create, "model", 1 /*CLOEXEC*/)));
    if (!descriptor || !writeAll(descriptor, bytes))
        return readFailure(name);
    const auto stamp = stampOfOpen(descriptor);
    if (!stamp)
        return readFailure(name);
    return std::make_shared<const InputFile>(std::move(descriptor), name, *stamp);
}

Path InputFile::heldPath() const
{
    return descriptorPath(m_descriptor);
}

Result<> InputFile::read(std::uint64_t offset, std::span<char> into) const
{
    if (readAll(m_descriptor, offset, into))
        return {};
    const int cause = errno;
    TRY(verifyUnchanged());
    return readFailure(m_path, cause);
}

Result<> InputFile::append(ByteRange range, std::string &bytes) const
{
    bytes.resize(bytes.size() + range.size);
    return read(range.offset, std::span(bytes).last(range.size));
}

Result<> InputFile::verifyUnchanged() const
{
    if (stampOfOpen(m_descriptor) == m_stamp)
        return {};
    return fail(ErrorCode::SourceChanged, "another program rewrote {} after it was opened",
                shownPath(m_path));
}

} // namespace smith
