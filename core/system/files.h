// The calls on files that neither C++ nor Qt offers: positioned reads from a held descriptor, and
// writes that appear whole or not at all.
#pragma once

#include "core/base/result.h"

#include <filesystem>
#include <memory>
#include <span>
#include <utility>

namespace smith {

using Path = std::filesystem::path;

struct ByteRange
{
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    std::uint64_t end() const { return offset + size; }
};

/// Tells one version of a file from the next, whether it was rewritten or replaced.
struct FileStamp
{
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modifiedSeconds = 0;
    std::int64_t modifiedNanoseconds = 0;

    bool operator==(const FileStamp &) const = default;
};

/// The stamp of the regular file that `path` leads to, if there is one.
std::optional<FileStamp> stampOf(const Path &path);

class Descriptor
{
public:
    explicit Descriptor(int number = -1) : m_number(number) {}
    Descriptor(Descriptor &&other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
    Descriptor &operator=(Descriptor &&other) noexcept;
    ~Descriptor();

    int number() const { return m_number; }
    explicit operator bool() const { return m_number >= 0; }

private:
    int m_number;
};

/// A file held open, so that it stays readable after its path is replaced. Not mapped: a mapping
/// that another program truncates kills the process. Safe to use from any thread.
class InputFile
{
public:
    static Result<std::shared_ptr<const InputFile>> open(const Path &path);
    /// A file that exists only in memory; `name` stands for it in messages.
    static Result<std::shared_ptr<const InputFile>> holding(std::string_view bytes,
                                                            const Path &name);

    InputFile(Descriptor descriptor, Path path, FileStamp stamp);

    const Path &path() const { return m_path; }
    const FileStamp &stamp() const { return m_stamp; }
    std::uint64_t size() const { return m_stamp.size; }
    /// By which a child process can open it, whatever has become of its name.
    Path heldPath() const;

    Result<> read(std::uint64_t offset, std::span<char> into) const;
    /// Appends the range to `bytes`.
    Result<> append(ByteRange range, std::string &bytes) const;
    /// Fails if the file was rewritten since it was opened. Call it after reading, not before.
    Result<> verifyUnchanged() const;

private:
    friend class AtomicFile;

    Descriptor m_descriptor;
    Path m_path;
    FileStamp m_stamp;
};

/// A nameless file in the folder for temporary files, written once and then read. It vanishes with
/// its last reader, or with the process.
class ScratchFile
{
public:
    static Result<ScratchFile> create();
    /// By which it can be opened again.
    Path heldPath() const;

    Result<> write(std::string_view bytes);
    Result<std::shared_ptr<const InputFile>> finish() &&;

private:
    Descriptor m_descriptor;
    Path m_path;
};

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
