#include "core/model/tensor/typed_field.h"

#include "core/model/bytes/wire.h"
#include "core/model/tensor/element_codec.h"

#include <cstring>
#include <mutex>

namespace smith {
namespace {

constexpr std::uint64_t entryChunkSize = 1U << 16U;

std::size_t entrySize(const ElementType &type)
{
    return type.part().byteCount(1);
}

bool hasVarintEntries(const ElementType &type)
{
    return type.field != ElementType::Field::Float && type.field != ElementType::Field::Double;
}

// Bytes that can only be worked out a chunk at a time, each from where the last one ended. It
// remembers where the chunks start, and the content of one.
class ChunkedBytes
{
public:
    /// Appends a chunk to `bytes`, and returns the input position of the next.
    using Maker = std::function<Result<std::uint64_t>(std::uint64_t input, std::uint64_t output,
                                                      std::string &bytes)>;

    explicit ChunkedBytes(Maker make) : m_make(std::move(make)) {}

    Result<> read(std::uint64_t offset, std::span<char> into)
    {
        while (!into.empty()) {
            const std::scoped_lock lock(m_mutex);
            const auto [output, input] = *std::prev(m_starts.upper_bound(offset));
            if (m_chunkStart != output) {
                m_chunkStart.reset();
                m_chunk.clear();
                TRY_ASSIGN(const std::uint64_t next, m_make(input, output, m_chunk));
                m_starts[output + m_chunk.size()] = next;
                m_chunkStart = output;
            }
            if (offset - output < m_chunk.size()) {
                const std::size_t count = m_chunk.copy(into.data(), into.size(), offset - output);
                into = into.subspan(count);
                offset += count;
            }
        }
        return {};
    }

private:
    Maker m_make;
    std::mutex m_mutex;
    std::map<std::uint64_t, std::uint64_t> m_starts{{0, 0}}; // output to input
    std::optional<std::uint64_t> m_chunkStart;
    std::string m_chunk;
};

Ref<ByteSource> chunkedBytes(std::uint64_t size, ChunkedBytes::Maker make)
{
    return std::make_shared<ByteSource>(
        size,
        std::bind_front(&ChunkedBytes::read, std::make_shared<ChunkedBytes>(std::move(make))));
}

// Takes the entries that are whole off `input`. Unpacked ones each follow a tag.
void decodeEntries(const ElementType &type, bool isPacked, std::string_view &input,
                   std::string &raw)
{
    const std::size_t size = entrySize(type);
    const bool isVarint = hasVarintEntries(type);
    for (std::string_view rest = input; !rest.empty(); input = rest) {
        if (!isPacked && !takeVarint(rest))
            return;
        if (isVarint) {
            const auto entry = takeVarint(rest);
            if (!entry)
                return;
            raw.append(std::bit_cast<std::array<char, 8>>(*entry).data(), size);
        } else if (rest.size() >= size) {
            raw += rest.substr(0, size);
            rest.remove_prefix(size);
        } else {
            return;
        }
    }
}

Result<std::uint64_t> encodeChunk(const ElementType &type, const ByteSource &raw,
                                  std::uint64_t offset, std::string &entries)
{
    TRY_ASSIGN(const std::string bytes,
               raw.slice({offset, std::min(entryChunkSize, raw.size() - offset)}));
    const ElementType &entry = type.bits < 8 ? *findElementType("uint8") : type;
    for (std::size_t index = 0, count = bytes.size() / entrySize(type); index < count; ++index)
        appendVarint(static_cast<std::uint64_t>(
                         elementAsInteger(entry, loadElement(entry, bytes.data(), index))),
                     entries);
    return offset + bytes.size();
}

} // namespace

int typedFieldNumber(const ElementType &type)
{
    using Proto = onnx::TensorProto;
    constexpr std::array<int, 6> numbers{
        Proto::kFloatDataFieldNumber, Proto::kDoubleDataFieldNumber, Proto::kInt32DataFieldNumber,
        Proto::kInt64DataFieldNumber, Proto::kUint64DataFieldNumber, Proto::kStringDataFieldNumber};
    return numbers[static_cast<std::size_t>(type.field)];
}

std::string rawFromEntries(const ElementType &type, const onnx::TensorProto &proto)
{
    std::string raw;
    // An entry holds the number in its low bytes, whether as a value or as a bit pattern.
    const auto take = [&, size = entrySize(type)](ElementType::Field field, const auto &entries) {
        if (field != type.field)
            return;
        for (const auto &entry : entries)
            raw.append(std::bit_cast<std::array<char, sizeof entry>>(entry).data(), size);
    };
    take(ElementType::Field::Float, proto.float_data());
    take(ElementType::Field::Double, proto.double_data());
    take(ElementType::Field::Int32, proto.int32_data());
    take(ElementType::Field::Int64, proto.int64_data());
    take(ElementType::Field::Uint64, proto.uint64_data());
    return raw;
}

Ref<ByteSource> rawFromStoredEntries(const ElementType &type, const Tensor &tensor,
                                     std::uint64_t size)
{
    struct Run
    {
        ByteRange range;
        bool isPacked;
    };
    std::map<std::uint64_t, Run> runs; // by their end
    for (const StoredData &data : tensor.storedData) {
        const ByteRange range = data.isPacked ? data.body : data.field;
        if (data.fieldNumber == typedFieldNumber(type) && range.size > 0)
            runs[range.end()] = {range, data.isPacked};
    }
    if (runs.size() == 1 && runs.begin()->second.isPacked && !hasVarintEntries(type))
        return bytesInFile(tensor.origin.file, runs.begin()->second.range);

    return chunkedBytes(
        size,
        [&type, file = tensor.origin.file, runs, size](std::uint64_t input, std::uint64_t output,
                                                       std::string &raw) -> Result<std::uint64_t> {
            const auto run = runs.upper_bound(input);
            if (run == runs.end())
                return fail(ErrorCode::Unreadable, "it has fewer values than its shape takes");
            input = std::max(input, run->second.range.offset);
            TRY_ASSIGN(const std::string entries,
                       bytesInFile(file, {0, file->size()})
                           ->slice({input, std::min(entryChunkSize, run->first - input)}));
            std::string_view rest = entries;
            decodeEntries(type, run->second.isPacked, rest, raw);
            if (raw.empty())
                return fail(ErrorCode::Unreadable, "its data is damaged");
            input += entries.size() - rest.size();
            if (output + raw.size() + (input < runs.rbegin()->first ? 1 : 0) > size)
                return fail(ErrorCode::Unreadable, "it has more values than its shape takes");
            return input;
        });
}

Result<Ref<ByteSource>> packedEntries(const ElementType &type, const Ref<ByteSource> &raw)
{
    if (!hasVarintEntries(type))
        return raw;
    std::uint64_t size = 0;
    for (std::uint64_t offset = 0; offset < raw->size();) {
        std::string entries;
        TRY_ASSIGN(offset, encodeChunk(type, *raw, offset, entries));
        size += entries.size();
    }
    return chunkedBytes(size,
                        [&type, raw](std::uint64_t input, std::uint64_t, std::string &entries) {
                            return encodeChunk(type, *raw, input, entries);
                        });
}

} // namespace smith
