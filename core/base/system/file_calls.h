// The system calls and messages that the kinds of file in this folder share.
#pragma once

#include "core/base/system/files.h"

#include <cerrno>
#include <sys/stat.h>

namespace smith {

using FileStatus = struct stat;

FileStamp stampFrom(const FileStatus &status);
std::optional<FileStamp> stampOfOpen(const Descriptor &descriptor);

Failure readFailure(const Path &path, int number = errno);
Failure writeFailure(const Path &path, int number = errno);

/// These calls go on after an interruption, and leave the cause of a failure in errno.
bool readAll(const Descriptor &descriptor, std::uint64_t offset, std::span<char> into);
bool writeAll(const Descriptor &descriptor, std::string_view bytes);

/// A path by which any process can open the file, whatever has become of its name.
Path descriptorPath(const Descriptor &descriptor);
Path temporaryBeside(const Path &target);

} // namespace smith
