#include "core/base/system/file_calls.h"

#include "core/base/text.h"

#include <QRandomGenerator>

#include <unistd.h>

namespace smith {
namespace {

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

} // namespace

FileStamp stampFrom(const FileStatus &status)
{
    return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::optional<FileStamp> stampOfOpen(const Descriptor &descriptor)
{
    FileStatus status{};
    return ::fstat(descriptor.number(), &status) == 0 ? std::optional(stampFrom(status))
                                                      : std::nullopt;
}

Failure readFailure(const Path &path, int number)
{
    return fail(ErrorCode::Unreadable, "cannot read {}: {}", shownPath(path), causeOf(number));
}

Failure writeFailure(const Path &path, int number)
{
    return fail(ErrorCode::Unwritable, "cannot write {}: {}", shownPath(path), causeOf(number));
}

bool readAll(const Descriptor &descriptor, std::uint64_t offset, std::span<char> into)
{
    while (!into.empty()) {
        const ssize_t count =
            ::pread(descriptor.number(), into.data(), into.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR)
            continue;
        if (count == 0)
            errno = ENODATA;
        if (count <= 0)
            return false;
        into = into.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
    return true;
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
           formatted(".onnxsmith-{:016x}.tmp", QRandomGenerator::system()->generate64());
}

} // namespace smith
