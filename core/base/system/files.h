// Reading files by position from a held descriptor, which neither C++ nor Qt offers.
#pragma once

#include "core/base/result.h"
#include "core/base/system/path_text.h"

#include <filesystem>
#include <memory>
#include <span>
#include <utility>

namespace smith {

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

/// Who, besides its owner, may not read a file.
struct Privacy
{
    bool isClosedToGroup = false;
    bool isClosedToOthers = false;

    /// What is made from two files is closed to whoever cannot read one of them.
    void add(Privacy other)
    {
        isClosedToGroup = isClosedToGroup || other.isClosedToGroup;
        isClosedToOthers = isClosedToOthers || other.isClosedToOthers;
    }
};

/// A path that leads nowhere is closed to nobody.
Privacy privacyOf(const Path &path);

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
    static Result<std::shared_ptr<const InputFile>> inMemory(std::string_view bytes,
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

} // namespace smith
