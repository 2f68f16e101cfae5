// The content of a file that is yet to be written: new bytes, ranges of a source file, and bytes
// from elsewhere.
#pragma once

#include "core/base/progress.h"
#include "core/base/system/atomic_file.h"
#include "core/model/bytes/byte_source.h"

#include <variant>
#include <vector>

namespace smith {

class Patchwork
{
public:
    Patchwork() = default;
    explicit Patchwork(std::string_view bytes) { append(bytes); }
    explicit Patchwork(ByteRange range) { append(range); }

    void append(std::string_view bytes);
    void append(ByteRange range);
    void append(const Ref<ByteSource> &bytes);
    void append(const Patchwork &other);

    std::uint64_t size() const { return m_size; }

    /// Streams, so memory does not depend on the size. Fails if `source` changed meanwhile.
    /// It may be null if there are no ranges.
    Result<> writeTo(AtomicFile &file, const InputFile *source, const Progress &progress) const;
    /// Receives the bytes in order, as a file would.
    using Sink = std::function<Result<>(std::string_view)>;
    Result<> streamTo(const Sink &sink, const Ref<InputFile> &source) const;
    Result<std::string> bytes(const Ref<InputFile> &source) const;

private:
    std::vector<std::variant<std::string, ByteRange, Ref<ByteSource>>> m_pieces;
    std::uint64_t m_size = 0;
};

} // namespace smith
