#include "core/model/bytes/patchwork.h"

#include "core/base/system/atomic_file.h"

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

void Patchwork::append(const Ref<ByteSource> &bytes)
{
    m_size += bytes->size();
    m_pieces.emplace_back(bytes);
}

void Patchwork::append(const Patchwork &other)
{
    for (const auto &piece : other.m_pieces)
        std::visit([this](const auto &content) { append(content); }, piece);
}

Result<> Patchwork::writeTo(AtomicFile &file, const InputFile *source,
                            const Progress &progress) const
{
    // Whole pages only: after an edit has shifted the weights, the kernel's own copy splits every
    // page in two and takes twice as long. Where they still line up, it can share their blocks.
    constexpr std::uint64_t pageSize = 4096;
    constexpr std::uint64_t step = std::uint64_t{1} << 20U;
    std::string buffer;
    std::uint64_t written = 0;
    const auto flush = [&](std::uint64_t size) -> Result<> {
        TRY(file.write(std::string_view(buffer).substr(0, size)));
        buffer.erase(0, size);
        written += size;
        return progress.advance(written, m_size);
    };

    TRY(file.reserve(m_size));
    for (const auto &piece : m_pieces) {
        ByteRange rest;
        const auto *elsewhere = std::get_if<Ref<ByteSource>>(&piece);
        if (const auto *range = std::get_if<ByteRange>(&piece))
            rest = *range;
        else if (elsewhere != nullptr)
            rest.size = (*elsewhere)->size();
        else
            buffer += std::get<std::string>(piece);
        while (rest.size > 0 || buffer.size() >= step) {
            if (buffer.size() >= step) {
                TRY(flush(buffer.size() / step * step));
                continue;
            }
            const ByteRange part{rest.offset, std::min(rest.size, step - buffer.size())};
            if (elsewhere != nullptr) {
                buffer.resize(buffer.size() + part.size);
                TRY((*elsewhere)->read(part.offset, std::span(buffer).last(part.size)));
            } else if (part.size == step && part.offset % pageSize == 0) {
                TRY(file.copy(*source, part));
                TRY(progress.advance(written += step, m_size));
            } else {
                TRY(source->append(part, buffer));
            }
            rest = {part.end(), rest.size - part.size};
        }
    }
    TRY(flush(buffer.size()));
    return source != nullptr ? source->verifyUnchanged() : Result<>();
}

Result<> Patchwork::streamTo(const Sink &sink, const Ref<InputFile> &source) const
{
    constexpr std::uint64_t step = std::uint64_t{1} << 18U;
    std::string buffer;
    const auto pour = [&](const Ref<ByteSource> &bytes) -> Result<> {
        for (std::uint64_t offset = 0; offset < bytes->size(); offset += step) {
            const std::size_t filled = buffer.size();
            buffer.resize(filled + std::min(step, bytes->size() - offset));
            TRY(bytes->read(offset, std::span(buffer).subspan(filled)));
            if (buffer.size() >= step) {
                TRY(sink(buffer));
                buffer.clear();
            }
        }
        return {};
    };
    for (const auto &piece : m_pieces) {
        if (const auto *range = std::get_if<ByteRange>(&piece))
            TRY(pour(bytesInFile(source, *range)));
        else if (const auto *elsewhere = std::get_if<Ref<ByteSource>>(&piece))
            TRY(pour(*elsewhere));
        else
            buffer += std::get<std::string>(piece);
    }
    return sink(buffer);
}

Result<std::string> Patchwork::bytes(const Ref<InputFile> &source) const
{
    std::string whole;
    const Sink gather = [&](std::string_view part) {
        whole += part;
        return Result<>();
    };
    TRY(streamTo(gather, source));
    return whole;
}

} // namespace smith
