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

    /// `target` must not be a symbolic link. Whoever cannot read one of the `sources`, the files
    /// that
    /// its content comes from, cannot read it either.
    static Result<std::unique_ptr<AtomicFile>> create(const Path &target,
                                                      std::span<const Path> sources = {});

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
    void noteWritten(std::uint64_t size);

    Descriptor m_descriptor;
    std::uint64_t m_unflushed = 0;
    Path m_target;
    Path m_temporary; // empty while the file has no name
};

} // namespace smith
