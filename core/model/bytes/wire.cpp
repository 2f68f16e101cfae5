#include "core/model/bytes/wire.h"

#include "core/base/text.h"

#include <onnx/onnx_pb.h>

namespace smith {
namespace {

enum WireType : std::uint8_t { Varint, Fixed64, Delimited, GroupStart, GroupEnd, Fixed32 };

constexpr std::uint64_t windowSize = std::uint64_t{16} << 10U;
constexpr std::uint64_t longestHeader = 20;

Failure damagedAt(std::uint64_t offset)
{
    return fail(ErrorCode::Unreadable, "it is damaged at byte {}", grouped(offset));
}

} // namespace

Result<std::string_view> WireReader::view(ByteRange range)
{
    if (range.offset < m_windowOffset || range.end() > m_windowOffset + m_window.size()) {
        m_buffer.resize(std::min(windowSize, m_size - range.offset));
        m_window = {};
        TRY(m_file->read(range.offset, m_buffer));
        m_window = m_buffer;
        m_windowOffset = range.offset;
    }
    return m_window.substr(range.offset - m_windowOffset, range.size);
}

Result<WireReader::Header> WireReader::headerAt(std::uint64_t offset, std::uint64_t limit)
{
    TRY_ASSIGN(const std::string_view start,
               view({offset, std::min(longestHeader, limit - offset)}));
    std::string_view rest = start;
    const auto position = [&] { return offset + (start.size() - rest.size()); };
    const auto cutOff = [&]() -> Failure {
        if (limit < m_size || position() < limit)
            return damagedAt(offset);
        return fail(ErrorCode::Unreadable, "it is truncated after {}", counted(m_size, "byte"));
    };

    const auto tag = takeVarint(rest);
    if (!tag)
        return cutOff();
    const auto type = static_cast<unsigned>(*tag & 7U);
    if (*tag >> 3U == 0 || *tag > UINT32_MAX || type > Fixed32)
        return damagedAt(offset);

    ByteRange body{position(), 0};
    if (type == Varint || type == Delimited) {
        const auto value = takeVarint(rest);
        if (!value)
            return cutOff();
        body = type == Delimited ? ByteRange{position(), *value}
                                 : ByteRange{body.offset, position() - body.offset};
    } else if (type == Fixed32 || type == Fixed64) {
        body.size = type == Fixed32 ? 4 : 8;
    }
    if (body.size > limit - body.offset) {
        if (limit < m_size || body.size > maxMessageSize) {
            return fail(ErrorCode::Unreadable,
                        "it is damaged: the length at byte {} runs past the end of its record",
                        grouped(offset));
        }
        return fail(ErrorCode::Unreadable,
                    "it is truncated: it has {} of at least {}. Download or export it again",
                    grouped(m_size), counted(body.end(), "byte"));
    }
    return Header{static_cast<int>(*tag >> 3U), type, body};
}

Result<WireField> WireReader::fieldAt(std::uint64_t offset, std::uint64_t limit)
{
    TRY_ASSIGN(const Header header, headerAt(offset, limit));
    if (header.type == GroupEnd)
        return damagedAt(offset);
    std::uint64_t end = header.body.end();
    // ONNX has no groups, but an unknown field may be one.
    for (std::uint64_t depth = header.type == GroupStart ? 1 : 0; depth > 0;) {
        TRY_ASSIGN(const Header inner, headerAt(end, limit));
        depth += inner.type == GroupStart ? 1 : 0;
        depth -= inner.type == GroupEnd ? 1 : 0;
        end = inner.body.end();
    }
    return WireField{header.number, header.type == Delimited, {offset, end - offset}, header.body};
}

// Most fields are names, with one byte each for tag and length. Any other gives the number 0.
WireField WireReader::shortFieldAt(std::uint64_t offset, std::uint64_t limit) const
{
    if (offset < m_windowOffset || offset + 2 > m_windowOffset + m_window.size())
        return {};
    const auto tag = static_cast<std::uint8_t>(m_window[offset - m_windowOffset]);
    const auto size = static_cast<std::uint8_t>(m_window[offset - m_windowOffset + 1]);
    if ((tag & 0x87U) != Delimited || size >= 0x80 || offset + 2 + size > limit)
        return {};
    return {tag >> 3U, true, {offset, size + 2U}, {offset + 2, size}};
}

Result<> WireReader::scan(ByteRange message, std::vector<WireField> &fields, int joinedNumber)
{
    for (std::uint64_t offset = message.offset; offset < message.end();) {
        WireField field = shortFieldAt(offset, message.end());
        if (field.number == 0) {
            TRY_ASSIGN(field, fieldAt(offset, message.end()));
        }
        WireField *last = offset > message.offset ? &fields.back() : nullptr;
        if (last != nullptr && last->number == field.number &&
            last->isDelimited == field.isDelimited &&
            (!field.isDelimited || field.number == joinedNumber)) {
            last->whole.size += field.whole.size;
            last->body.size += field.whole.size;
        } else {
            fields.push_back(field);
        }
        offset = field.whole.end();
    }
    return {};
}

Result<> WireReader::scan(const Origin &origin, std::vector<WireField> &fields, int joinedNumber)
{
    TRY(scan(origin.body, fields, joinedNumber));
    for (const ByteRange &part : origin.continuations)
        TRY(scan(part, fields, joinedNumber));
    return {};
}

Result<> WireReader::append(ByteRange range, std::string &bytes)
{
    if (m_file != nullptr && range.size > windowSize)
        return m_file->append(range, bytes);
    TRY_ASSIGN(const std::string_view content, view(range));
    bytes += content;
    return {};
}

Result<FieldsByNumber> canonicalFields(const google::protobuf::MessageLite &message)
{
    const std::string bytes = message.SerializeAsString();
    std::vector<WireField> fields;
    TRY(WireReader(bytes).scan(ByteRange{0, bytes.size()}, fields));
    FieldsByNumber result;
    for (const WireField &field : fields)
        result[field.number].push_back(bytes.substr(field.whole.offset, field.whole.size));
    return result;
}

std::string delimitedHeader(int fieldNumber, std::uint64_t size)
{
    std::string bytes;
    appendVarint((static_cast<std::uint64_t>(fieldNumber) << 3U) | Delimited, bytes);
    appendVarint(size, bytes);
    return bytes;
}

bool isTensorDataField(int number)
{
    using Proto = onnx::TensorProto;
    return number == Proto::kRawDataFieldNumber || number == Proto::kFloatDataFieldNumber ||
           number == Proto::kInt32DataFieldNumber || number == Proto::kStringDataFieldNumber ||
           number == Proto::kInt64DataFieldNumber || number == Proto::kDoubleDataFieldNumber ||
           number == Proto::kUint64DataFieldNumber;
}

bool holdsElements(const WireField &field)
{
    using Proto = onnx::TensorProto;
    // A field with the right number but another wire type is an unknown field.
    return isTensorDataField(field.number) &&
           (field.isDelimited || (field.number != Proto::kRawDataFieldNumber &&
                                  field.number != Proto::kStringDataFieldNumber));
}

bool keepsDataInFile(std::span<const WireField> tensorFields)
{
    std::uint64_t size = 0;
    for (const WireField &field : tensorFields)
        size += holdsElements(field) ? field.body.size : 0;
    return size > largestDataInMemory;
}

} // namespace smith
