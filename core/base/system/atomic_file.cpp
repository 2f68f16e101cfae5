#include "core/base/system/atomic_file.h"

#include "core/base/system/file_calls.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace smith {
namespace {

// File systems such as exFAT, FUSE ones and network shares each have their own way to say so.
bool isUnsupported(int error)
{
    return error == EPERM || error == EOPNOTSUPP || error == ENOSYS || error == EINVAL;
}

// A nameless file vanishes even if we are killed, but it takes linkat to give it a name.
bool canNameLater(const Path &target)
{
    const Descriptor probe(
        ::open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    const Path name = temporaryBeside(target);
    return probe &&
           ::linkat(AT_FDCWD, descriptorPath(probe).c_str(), AT_FDCWD, name.c_str(),
                    AT_SYMLINK_FOLLOW) == 0 &&
           ::unlink(name.c_str()) == 0;
}

bool copyPermissions(const Path &from, const FileStatus &status, const Descriptor &to)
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
    return ::fchmod(to.number(), status.st_mode & 07777U) == 0 || isUnsupported(errno);
}

Result<> failIfTerminating()
{
    if (DeferredTermination::isRequested())
        return fail(ErrorCode::Cancelled, "the program was told to end");
    return {};
}

// Unlike a look and then a rename, each of these fails if the target appears meanwhile.
bool renameWithoutReplacing(const Path &from, const Path &to)
{
    constexpr unsigned noReplace = 1; // RENAME_NOREPLACE, which old C libraries do not define
    if (::syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), noReplace) == 0)
        return true;
    if (!isUnsupported(errno))
        return false;
    // NFS and many FUSE file systems lack that flag. Creating the target claims its name there.
    const Descriptor claim(::open(to.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600));
    return claim && ::rename(from.c_str(), to.c_str()) == 0;
}

} // namespace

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

Result<std::unique_ptr<AtomicFile>> AtomicFile::create(const Path &target, Privacy privacy)
{
    const std::string name = shownPath(target);
    FileStatus old{};
    const bool exists = ::stat(target.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return fail(ErrorCode::Unwritable, "cannot write {}: it is {}", name,
                    S_ISDIR(old.st_mode) ? "a folder" : "a pipe or a device, not a file");
    }
    if (exists && ::access(target.c_str(), W_OK) != 0)
        return fail(ErrorCode::Unwritable, "cannot write {}: the file is read-only", name);

    // The file starts out as private as its sources, since permissions cannot be taken away
    // everywhere.
    const mode_t denied =
        (privacy.isClosedToGroup ? S_IRWXG : 0U) | (privacy.isClosedToOthers ? S_IRWXO : 0U);
    const mode_t mode = exists ? 0600 : 0666U & ~denied;
    old.st_mode &= ~denied;
    Path temporary;
    Descriptor descriptor(canNameLater(target) ? ::open(target.parent_path().c_str(),
                                                        O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                                               : -1);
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

Result<> AtomicFile::reserve(std::uint64_t size)
{
    // Not every file system can, and then the writes find out.
    if (::fallocate(m_descriptor.number(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return writeFailure(m_target);
    return {};
}

// The disk works while the rest is written. It may fall only so far behind, because the wait for it
// at the end cannot be cancelled.
Result<> AtomicFile::noteWritten(std::uint64_t size)
{
    constexpr off_t longestBacklog = off_t{128} << 20U;
    m_unflushed += size;
    if (m_unflushed >= std::uint64_t{16} << 20U) {
        m_unflushed = 0;
        ::sync_file_range(m_descriptor.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
        // An error is reported only once, so `sync` would not see this one.
        if (const off_t due = ::lseek(m_descriptor.number(), 0, SEEK_CUR) - longestBacklog;
            due > 0 &&
            ::sync_file_range(m_descriptor.number(), 0, due, SYNC_FILE_RANGE_WAIT_BEFORE) != 0 &&
            !isUnsupported(errno))
            return writeFailure(m_target);
    }
    return failIfTerminating();
}

Result<> AtomicFile::write(std::string_view bytes)
{
    if (!writeAll(m_descriptor, bytes))
        return writeFailure(m_target);
    return noteWritten(bytes.size());
}

Result<> AtomicFile::skip(std::uint64_t size)
{
    const off_t end = ::lseek(m_descriptor.number(), static_cast<off_t>(size), SEEK_CUR);
    return end >= 0 && ::ftruncate(m_descriptor.number(), end) == 0 ? Result<>()
                                                                    : writeFailure(m_target);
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
        TRY(noteWritten(static_cast<std::uint64_t>(copied)));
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
    if (::fsync(m_descriptor.number()) != 0 && !isUnsupported(errno))
        return writeFailure(m_target);
    const auto stamp = stampOfOpen(m_descriptor);
    if (!stamp)
        return writeFailure(m_target);
    return *stamp;
}

Result<> AtomicFile::commit(Existing existing)
{
    TRY(failIfTerminating());
    if (m_temporary.empty()) {
        const Path name = temporaryBeside(m_target);
        const Path self = descriptorPath(m_descriptor);
        if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0)
            return writeFailure(m_target);
        m_temporary = name;
    }
    if (existing == Existing::Keep ? !renameWithoutReplacing(m_temporary, m_target)
                                   : ::rename(m_temporary.c_str(), m_target.c_str()) != 0)
        return writeFailure(m_target);
    m_temporary.clear();
    if (const Descriptor folder(::open(m_target.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
        folder)
        ::fsync(folder.number());
    return {};
}

} // namespace smith
