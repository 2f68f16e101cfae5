#include "core/io/patchwork.h"

namespace smith {

void Patchwork::append(std::string_view bytes)
{
    m_size += bytes.size();
    if (auto *last = m_pieces.empty() ? nullptr : std::get_if<std::string>(&m_pieces.back()))
        *last += bytes;
    else
        m_pieces.emplace_back(std::string(bytes));
}

void Patchwork::append(ByteRange range)
{
    m_size += range.size;
    auto *last = m_pieces.empty() ? nullptr : std::get_if<ByteRange>(&m_pieces.back());
    if (last != nullptr && last->end() == range.offset)
        last->size += range.size;
    else
        m_pieces.emplace_back(range);
}

void Patchwork::append(const Patchwork &other)
{
    for (const auto &piece : other.m_pieces)
        std::visit([this](const auto &content) { append(content); }, piece);
}

Result<> Patchwork::writeTo(AtomicFile &file, const InputFile &source,
                            const Progress &progress) const
{
    constexpr std::uint64_t bufferSize = std::uint64_t{1} << 20U;
    constexpr std::uint64_t copyStep = std::uint64_t{16} << 20U; // between chances to cancel
    std::string buffer;
    std::uint64_t written = 0;
    const auto flush = [&]() -> Result<> {
        TRY(file.write(buffer));
        written += buffer.size();
        buffer.clear();
        return progress.advance(written, m_size);
    };

    for (const auto &piece : m_pieces) {
        const auto *range = std::get_if<ByteRange>(&piece);
        if (range == nullptr) {
            buffer += std::get<std::string>(piece);
        } else if (range->size < bufferSize) {
            TRY(source.append(*range, buffer));
        } else {
            TRY(flush());
            for (std::uint64_t offset = range->offset; offset < range->end(); offset += copyStep) {
                const std::uint64_t size = std::min(copyStep, range->end() - offset);
                TRY(file.copy(source, {offset, size}));
                written += size;
                TRY(progress.advance(written, m_size));
            }
        }
        if (buffer.size() >= bufferSize)
            TRY(flush());
    }
    TRY(flush());
    return source.verifyUnchanged();
}

Result<std::string> Patchwork::bytes(const InputFile &source) const
{
    std::string result;
    for (const auto &piece : m_pieces) {
        if (const auto *range = std::get_if<ByteRange>(&piece))
            TRY(source.append(*range, result));
        else
            result += std::get<std::string>(piece);
    }
    TRY(source.verifyUnchanged());
    return result;
}

} // namespace smith
