// Bytes that can be read anywhere and need not be in memory: a range of a file, a few changes to
// other bytes, or something that is worked out on demand. They never change, and any thread may
// read them.
#pragma once

#include "core/base/progress.h"
#include "core/model/bytes/data_file.h"

namespace smith {

/// By offset. All the patches that one source is ever given must have one size and lie at multiples
/// of it.
using Patches = std::map<std::uint64_t, std::string>;

class ByteSource
{
public:
    using Reader = std::function<Result<>(std::uint64_t offset, std::span<char> into)>;

    ByteSource(std::uint64_t size, Reader reader) : m_size(size), m_reader(std::move(reader)) {}
    /// Costs memory for the patches only, however many rounds of them there are.
    ByteSource(Ref<ByteSource> base, Patches patches);

    std::uint64_t size() const { return m_size; }
    /// The range must lie within the size. Fails if a file has changed meanwhile.
    Result<> read(std::uint64_t offset, std::span<char> into) const;
    Result<std::string> slice(ByteRange range) const;

private:
    std::uint64_t m_size;
    Reader m_reader;
    Ref<ByteSource> m_base; // in place of the reader
    Patches m_patches;
};

Ref<ByteSource> bytesInMemory(std::string bytes);
Ref<ByteSource> bytesInFile(Ref<InputFile> file, ByteRange range);
Ref<ByteSource> bytesInFile(Ref<DataFile> file, ByteRange range);
Ref<ByteSource> repeatedBytes(std::string pattern, std::uint64_t size);

Result<bool> haveSameBytes(const ByteSource &a, const ByteSource &b, const Progress &progress = {});

} // namespace smith
