// Nameless files in the folder for temporary files. They vanish with their last reader, or with the
// process.
#pragma once

#include "core/base/system/files.h"

namespace smith {

/// A file that a child process writes and this one then reads.
class ScratchFile
{
public:
    static Result<ScratchFile> create();
    /// The path by which the child can open it.
    Path heldPath() const;

    Result<std::shared_ptr<const InputFile>> finish() &&;

private:
    friend class ScratchRegion;

    Descriptor m_descriptor;
    Path m_path; // for messages
};

/// Room on disk for bytes that are too many for memory. All regions share one file, since a model
/// can have more tensors than a process has descriptors. Regions may be used on any thread.
class ScratchRegion
{
public:
    static Result<std::shared_ptr<ScratchRegion>> allocate(std::uint64_t size);

    ScratchRegion(std::shared_ptr<const ScratchFile> file, ByteRange range);
    ScratchRegion(const ScratchRegion &) = delete;
    ScratchRegion &operator=(const ScratchRegion &) = delete;
    /// Gives the room back to the file system.
    ~ScratchRegion();

    Result<> write(std::uint64_t offset, std::string_view bytes) const;
    Result<> read(std::uint64_t offset, std::span<char> into) const;

private:
    std::shared_ptr<const ScratchFile> m_file;
    ByteRange m_range;
};

} // namespace smith
