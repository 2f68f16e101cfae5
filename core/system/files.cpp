#include "core/system/files.h"

#include "core/base/text.h"

#include <QRandomGenerator>

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <system_error>
#include <unistd.h>

namespace smith {
namespace {

using Status = struct stat;

FileStamp stampFrom(const Status &status)
{
    return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::optional<FileStamp> stampOfOpen(const Descriptor &descriptor)
{
    Status status{};
    return ::fstat(descriptor.number(), &status) == 0 ? std::optional(stampFrom(status))
                                                      : std::nullopt;
}

std::string causeOf(int number)
{
    switch (number) {
    case ENOSPC:
        return "the disk is full";
    case EDQUOT:
        return "your disk quota is used up";
    case EROFS:
        return "the disk is read-only";
    default:
        return lowered(std::generic_category().message(number));
    }
}

Failure readFailure(const Path &path, int number = errno)
{
    return fail(ErrorCode::Unreadable, "cannot read {}: {}", printable(path.string()),
                causeOf(number));
}

Failure writeFailure(const Path &path, int number = errno)
{
    return fail(ErrorCode::Unwritable, "cannot write {}: {}", printable(path.string()),
                causeOf(number));
}

bool writeAll(const Descriptor &descriptor, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor.number(), bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR)
            return false;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
    return true;
}

Path descriptorPath(const Descriptor &descriptor)
{
    return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(descriptor.number());
}

Path temporaryBeside(const Path &target)
{
    return target.parent_path() /
           std::format(".onnxsmith-{:016x}.tmp", QRandomGenerator::system()->generate64());
}

bool copyPermissions(const Path &from, const Status &status, const Descriptor &to)
{
    // Only root may give a file away, but anyone may keep a group that they belong to.
    if (::fchown(to.number(), status.st_uid, status.st_gid) != 0)
        std::ignore = ::fchown(to.number(), static_cast<uid_t>(-1), status.st_gid);
    constexpr const char *accessList = "system.posix_acl_access";
    std::string list(65536, '\0');
    const ssize_t size = ::getxattr(from.c_str(), accessList, list.data(), list.size());
    if (size > 0)
        ::fsetxattr(to.number(), accessList, list.data(), static_cast<std::size_t>(size), 0);
    else
        ::fremovexattr(to.number(), accessList); // one inherited from the folder
    // File systems without permissions, such as FAT, say EPERM or EOPNOTSUPP.
    return ::fchmod(to.number(), status.st_mode & 07777U) == 0 || errno == EPERM ||
           errno == EOPNOTSUPP;
}

} // namespace

std::optional<FileStamp> stampOf(const Path &path)
{
    Status status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    return stampFrom(status);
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
    Status status{};
    if (!descriptor || ::fstat(descriptor.number(), &status) != 0)
        return readFailure(path);
    if (!S_ISREG(status.st_mode)) {
        return fail(ErrorCode::Unreadable, "{} is {}", printable(path.string()),
                    S_ISDIR(status.st_mode) ? "a folder; choose the .onnx file in it"
                                            : "a pipe or a device, not a file");
    }
    return std::make_shared<const InputFile>(std::move(descriptor), path, stampFrom(status));
}

Result<std::shared_ptr<const InputFile>> InputFile::holding(std::string_view bytes,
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
    while (!into.empty()) {
        const ssize_t count =
            ::pread(m_descriptor.number(), into.data(), into.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0) {
            const int cause = count == 0 ? ENODATA : errno;
            TRY(verifyUnchanged());
            return readFailure(m_path, cause);
        }
        into = into.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
    return {};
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
                printable(m_path.string()));
}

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

Result<> ScratchFile::write(std::string_view bytes)
{
    return writeAll(m_descriptor, bytes) ? Result<>() : writeFailure(m_path);
}

Result<std::shared_ptr<const InputFile>> ScratchFile::finish() &&
{
    const auto stamp = stampOfOpen(m_descriptor);
    if (!stamp)
        return readFailure(m_path);
    return std::make_shared<const InputFile>(std::move(m_descriptor), m_path, *stamp);
}

AtomicFile::AtomicFile(Descriptor descriptor, Path target, Path temporary)
    : m_descriptor(std::move(descriptor)),
      m_target(std::move(target)),
      m_temporary(std::move(temporary))
{}

AtomicFile::~AtomicFile()
{
    if (!m_temporary.empty())
        ::unlink(m_temporary.c_str());
}

Result<std::unique_ptr<AtomicFile>> AtomicFile::create(const Path &target)
{
    const std::string name = printable(target.string());
    Status old{};
    const bool exists = ::stat(target.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return fail(ErrorCode::Unwritable, "cannot write {}: it is {}", name,
                    S_ISDIR(old.st_mode) ? "a folder" : "a pipe or a device, not a file");
    }
    if (exists && ::access(target.c_str(), W_OK) != 0)
        return fail(ErrorCode::Unwritable, "cannot write {}: the file is read-only", name);

    // A nameless file vanishes even if we are killed. Not every file system has them.
    const mode_t mode = exists ? 0600 : 0666;
    Path temporary;
    Descriptor descriptor(
        ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (!descriptor) {
        temporary = temporaryBeside(target);
        descriptor =
            Descriptor(::open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    }
    if (!descriptor && (errno == EACCES || errno == ENOENT)) {
        const char *cause = errno == EACCES ? "is read-only" : "does not exist";
        return fail(ErrorCode::Unwritable, "cannot write {}: its folder {}", name, cause);
    }
    if (!descriptor)
        return writeFailure(target);
    auto file = std::make_unique<AtomicFile>(std::move(descriptor), target, temporary);
    if (exists && !copyPermissions(target, old, file->m_descriptor))
        return writeFailure(target);
    return file;
}

Result<> AtomicFile::limitPermissionsTo(const InputFile &source)
{
    Status theirs{};
    Status ours{};
    if (::fstat(source.m_descriptor.number(), &theirs) != 0 ||
        ::fstat(m_descriptor.number(), &ours) != 0)
        return writeFailure(m_target);
    const mode_t denied = ((theirs.st_mode & S_IRGRP) == 0 ? S_IRWXG : 0) |
                          ((theirs.st_mode & S_IROTH) == 0 ? S_IRWXO : 0);
    if (!stampOf(m_target))
        ::fchmod(m_descriptor.number(), ours.st_mode & 0777U & ~denied);
    return {};
}

Result<> AtomicFile::reserve(std::uint64_t size)
{
    // Not every file system can, and then the writes find out.
    if (::fallocate(m_descriptor.number(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return writeFailure(m_target);
    return {};
}

// Lets the disk work while the rest is written.
void AtomicFile::noteWritten(std::uint64_t size)
{
    m_unflushed += size;
    if (m_unflushed >= std::uint64_t{16} << 20U) {
        ::sync_file_range(m_descriptor.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
        m_unflushed = 0;
    }
}

Result<> AtomicFile::write(std::string_view bytes)
{
    if (!writeAll(m_descriptor, bytes))
        return writeFailure(m_target);
    noteWritten(bytes.size());
    return {};
}

Result<> AtomicFile::copy(const InputFile &source, ByteRange range)
{
    auto offset = static_cast<off_t>(range.offset);
    while (range.size > 0) {
        const long copied = ::syscall(SYS_copy_file_range, source.m_descriptor.number(), &offset,
                                      m_descriptor.number(), nullptr, range.size, 0U);
        if (copied <= 0)
            break; // as between file systems; the plain copy below goes on, or finds the cause
        range.size -= static_cast<std::uint64_t>(copied);
        noteWritten(static_cast<std::uint64_t>(copied));
    }
    if (range.size > 0) {
        std::string bytes;
        TRY(source.append({static_cast<std::uint64_t>(offset), range.size}, bytes));
        TRY(write(bytes));
    }
    return {};
}

Result<FileStamp> AtomicFile::sync()
{
    if (::fsync(m_descriptor.number()) != 0)
        return writeFailure(m_target);
    const auto stamp = stampOfOpen(m_descriptor);
    if (!stamp)
        return writeFailure(m_target);
    return *stamp;
}

Result<> AtomicFile::commit(Existing existing)
{
    if (m_temporary.empty()) {
        const Path name = temporaryBeside(m_target);
        const Path self = descriptorPath(m_descriptor);
        if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0)
            return writeFailure(m_target);
        m_temporary = name;
    }
    Status status{};
    if (existing == Existing::Keep && ::lstat(m_target.c_str(), &status) == 0)
        return writeFailure(m_target, EEXIST);
    if (::rename(m_temporary.c_str(), m_target.c_str()) != 0)
        return writeFailure(m_target);
    m_temporary.clear();
    if (const Descriptor folder(::open(m_target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
        folder)
        ::fsync(folder.number());
    return {};
}

} // namespace smith
