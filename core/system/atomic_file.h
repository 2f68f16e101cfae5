// Writes that appear whole or not at all.
#pragma once

#include "core/system/files.h"

namespace smith {

/// A temporary file that takes its target's place on commit, with the target's permissions.
/// Until then the target is untouched, and destruction leaves nothing behind.
class AtomicFile
{
public:
    enum class Existing : std::uint8_t { Replace, Keep };

    /// `target` must not be a symbolic link.
    static Result<std::unique_ptr<AtomicFile>> create(const Path &target);

    AtomicFile(Descriptor descriptor, Path target, Path temporary);
    AtomicFile(const AtomicFile &) = delete;
    AtomicFile &operator=(const AtomicFile &) = delete;
    ~AtomicFile();

    /// Keeps a new copy of a private file private. Has no effect on a file that replaces another.
    Result<> limitPermissionsTo(const InputFile &source);
    Result<> reserve(std::uint64_t size);
    Result<> write(std::string_view bytes);
    Result<> copy(const InputFile &source, ByteRange range);
    /// Waits until the content is on the disk.
    Result<FileStamp> sync();
    Result<> commit(Existing existing);

private:
    void noteWritten(std::uint64_t size);

    Descriptor m_descriptor;
    std::uint64_t m_unflushed = 0;
    Path m_target;
    Path m_temporary; // empty while the file has no name
};

} // namespace smith
