// Writes that appear whole or not at all.
#pragma once

#include "core/base/system/files.h"
#include "core/base/system/termination.h"

namespace smith {

/// A temporary file that takes its target's place on commit, with the target's permissions.
/// Until then the target is untouched, and destruction leaves nothing behind. If the process is
/// told to end meanwhile, the next write fails, and the process ends once the file is gone.
class AtomicFile
{
public:
    enum class Existing : std::uint8_t { Replace, Keep };

    /// `target` must not be a symbolic link. `privacy` is that of the files that the content comes
    /// from.
    static Result<std::unique_ptr<AtomicFile>> create(const Path &target, Privacy privacy = {});

    AtomicFile(Descriptor descriptor, Path target, Path temporary);
    AtomicFile(const AtomicFile &) = delete;
    AtomicFile &operator=(const AtomicFile &) = delete;
    ~AtomicFile();

    Result<> reserve(std::uint64_t size);
    Result<> write(std::string_view bytes);
    /// Leaves a hole, which reads as zeros.
    Result<> skip(std::uint64_t size);
    Result<> copy(const InputFile &source, ByteRange range);
    /// Waits until the content is on the disk.
    Result<FileStamp> sync();
    Result<> commit(Existing existing);

private:
    Result<> noteWritten(std::uint64_t size);

    DeferredTermination m_termination; // first, so that it goes last
    Descriptor m_descriptor;
    std::uint64_t m_unflushed = 0;
    Path m_target;
    Path m_temporary; // empty while the file has no name
};

} // namespace smith
