// Finds the fields of protobuf's wire format without loading their content.
//
// Protobuf's own streams can skip, but not seek back, and the writer has to revisit records.
#pragma once

#include "core/model/model.h"

#include <vector>

namespace smith {

/// The most that a protobuf message, and so an .onnx file, can hold.
constexpr std::uint64_t maxMessageSize = (std::uint64_t{1} << 31U) - 1;

/// In bytes. More of a tensor's data than this stays on disk.
constexpr std::uint64_t largestDataInMemory = 1024;

struct WireField
{
    int number = 0;
    bool isDelimited = false; // a message, a string or a packed list
    ByteRange whole;
    ByteRange body;
};

/// Reads a file through a small window, or bytes that are already in memory.
class WireReader
{
public:
    explicit WireReader(const InputFile &file) : m_file(&file), m_size(file.size()) {}
    explicit WireReader(std::string_view bytes) : m_size(bytes.size()), m_window(bytes) {}

    /// The field at `offset`, which has to end by `limit`.
    Result<WireField> fieldAt(std::uint64_t offset, std::uint64_t limit);
    /// Appends the fields of a message. A run of numbers counts as one field, and so does a run of
    /// strings with `joinedNumber`, since lists can have millions of items.
    Result<> scan(ByteRange message, std::vector<WireField> &fields, int joinedNumber = 0);
    Result<> scan(const Origin &origin, std::vector<WireField> &fields, int joinedNumber);
    Result<> append(ByteRange range, std::string &bytes);

private:
    struct Header
    {
        int number = 0;
        unsigned type = 0;
        ByteRange body;
    };

    Result<Header> headerAt(std::uint64_t offset, std::uint64_t limit);
    WireField shortFieldAt(std::uint64_t offset, std::uint64_t limit) const;
    Result<std::string_view> view(ByteRange range);

    const InputFile *m_file = nullptr;
    std::uint64_t m_size;
    std::string m_buffer;
    std::string_view m_window;
    std::uint64_t m_windowOffset = 0;
};

inline std::optional<std::uint64_t> takeVarint(std::string_view &bytes)
{
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 70 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80)
            return value;
    }
    return std::nullopt;
}

inline void appendVarint(std::uint64_t value, std::string &bytes)
{
    for (; value >= 0x80; value >>= 7U)
        bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
}

/// Each field whole, with its tag, as protobuf serialises the message.
using FieldsByNumber = std::map<int, std::vector<std::string>>;
Result<FieldsByNumber> canonicalFields(const google::protobuf::MessageLite &message);

/// The tag and length that go before a message or string of `size` bytes.
std::string delimitedHeader(int fieldNumber, std::uint64_t size);

/// The `joinedNumber` for scanning a record.
template <class T>
constexpr int joinedNumberOf =
    std::is_same_v<T, Tensor> ? onnx::TensorProto::kStringDataFieldNumber : 0;

/// Whether a field of TensorProto holds elements.
bool isTensorDataField(int number);
bool holdsElements(const WireField &field);
/// Whether a tensor with these fields is large enough for its elements to stay in the file.
bool keepsDataInFile(std::span<const WireField> tensorFields);

} // namespace smith
