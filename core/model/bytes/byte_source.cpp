#include "core/model/bytes/byte_source.h"

namespace smith {

ByteSource::ByteSource(Ref<ByteSource> base, Patches patches)
    : m_size(base->size()), m_base(std::move(base)), m_patches(std::move(patches))
{
    // Like the carries of a binary counter, this keeps the chain logarithmic.
    while (m_base->m_base && m_base->m_patches.size() <= m_patches.size()) {
        m_patches.insert_range(m_base->m_patches);
        m_base = Ref<ByteSource>(m_base->m_base);
    }
}

Result<> ByteSource::read(std::uint64_t offset, std::span<char> into) const
{
    if (into.empty())
        return {};
    if (!m_base)
        return m_reader(offset, into);
    TRY(m_base->read(offset, into));
    const std::uint64_t end = offset + into.size();
    auto patch = m_patches.upper_bound(offset);
    if (patch != m_patches.begin())
        --patch;
    for (; patch != m_patches.end() && patch->first < end; ++patch) {
        const auto &[start, bytes] = *patch;
        for (std::uint64_t at = std::max(start, offset); at < std::min(start + bytes.size(), end);
             ++at)
            into[at - offset] = bytes[at - start];
    }
    return {};
}

Result<std::string> ByteSource::slice(ByteRange range) const
{
    std::string bytes(range.size, '\0');
    TRY(read(range.offset, bytes));
    return bytes;
}

Ref<ByteSource> bytesInMemory(std::string bytes)
{
    const std::uint64_t size = bytes.size();
    return std::make_shared<ByteSource>(
        size, [bytes = std::move(bytes)](std::uint64_t offset, std::span<char> into) {
            bytes.copy(into.data(), into.size(), offset);
            return Result<>();
        });
}

Ref<ByteSource> bytesInFile(Ref<InputFile> file, ByteRange range)
{
    return std::make_shared<ByteSource>(
        range.size,
        [file = std::move(file), range](std::uint64_t offset, std::span<char> into) -> Result<> {
            TRY(file->read(range.offset + offset, into));
            return file->verifyUnchanged();
        });
}

Ref<ByteSource> bytesInFile(Ref<DataFile> file, ByteRange range)
{
    return std::make_shared<ByteSource>(
        range.size,
        [file = std::move(file), range](std::uint64_t offset, std::span<char> into) -> Result<> {
            TRY_ASSIGN(const Ref<InputFile> opened, file->open());
            TRY(opened->read(range.offset + offset, into));
            return opened->verifyUnchanged();
        });
}

Ref<ByteSource> repeatedBytes(std::string pattern, std::uint64_t size)
{
    return std::make_shared<ByteSource>(
        size, [pattern = std::move(pattern)](std::uint64_t offset, std::span<char> into) {
            std::size_t done = std::min(pattern.size(), into.size());
            for (std::size_t index = 0; index < done; ++index)
                into[index] = pattern[(offset + index) % pattern.size()];
            for (; done < into.size(); done *= 2)
                std::ranges::copy(into.first(std::min(done, into.size() - done)),
                                  into.subspan(done).begin());
            return Result<>();
        });
}

Result<bool> haveSameBytes(const ByteSource &a, const ByteSource &b, const Progress &progress)
{
    if (a.size() != b.size())
        return false;
    constexpr std::uint64_t step = std::uint64_t{1} << 18U;
    std::string ours;
    std::string theirs;
    for (std::uint64_t offset = 0; offset < a.size() && ours == theirs; offset += step) {
        ours.resize(std::min(step, a.size() - offset));
        theirs.resize(ours.size());
        TRY(a.read(offset, ours));
        TRY(b.read(offset, theirs));
        TRY(progress.advance(offset, a.size()));
    }
    return ours == theirs;
}

} // namespace smith
