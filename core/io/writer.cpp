#include "core/io/writer.h"

#include "core/model/bytes/wire.h"
#include "core/model/tensor/typed_field.h"

#include <map>

namespace smith {
namespace {

// Turns a range of one record's file into a piece of the output.
struct Excerpt
{
    Ref<InputFile> foreignFile; // null for the model's own, whose ranges are the fastest to copy

    Patchwork operator()(ByteRange range) const
    {
        if (!foreignFile)
            return Patchwork(range);
        Patchwork piece;
        piece.append(bytesInFile(foreignFile, range));
        return piece;
    }
};

// What takes the place of the stored fields of one number: the k-th stored field gives way to the
// k-th item, and the last to all that remain.
struct Replacement
{
    std::vector<Patchwork> items;
    bool ofRecords = false;
    std::size_t storedLeft = 0;
    std::size_t next = 0;

    // A field with a record's number but another wire type is just an unknown field.
    bool replaces(const WireField &field) const { return !ofRecords || field.isDelimited; }
    void emit(std::size_t count, Patchwork &out)
    {
        for (; count > 0 && next < items.size(); --count)
            out.append(items[next++]);
    }
};
using Replacements = std::map<int, Replacement>;

// The items of a changed field. In a list of messages or strings, such as the metadata, those that
// were there before keep their stored bytes.
std::vector<Patchwork> changedItems(int number, const std::vector<std::string> &before,
                                    const std::vector<std::string> &after,
                                    std::span<const WireField> stored, const Excerpt &excerpt)
{
    std::vector<ByteRange> ranges;
    for (const WireField &field : stored) {
        if (field.number == number && field.isDelimited)
            ranges.push_back(field.whole);
    }
    const auto isDelimited = [](const std::string &item) {
        return (static_cast<unsigned char>(item[0]) & 7U) == 2;
    };
    std::map<std::string_view, ByteRange> kept;
    if (ranges.size() == before.size() && std::ranges::all_of(before, isDelimited)) {
        for (std::size_t index = 0; index < before.size(); ++index)
            kept.emplace(before[index], ranges[index]);
    }
    std::vector<Patchwork> items;
    for (const std::string &item : after) {
        const auto old = kept.find(item);
        items.push_back(old == kept.end() ? Patchwork(item) : excerpt(old->second));
    }
    return items;
}

Patchwork spliced(std::span<const WireField> stored, Replacements &replacements,
                  const Excerpt &excerpt)
{
    const auto replacementFor = [&](const WireField &field) -> Replacement * {
        const auto found = replacements.find(field.number);
        return found != replacements.end() && found->second.replaces(field) ? &found->second
                                                                            : nullptr;
    };
    for (const WireField &field : stored) {
        if (Replacement *replacement = replacementFor(field))
            ++replacement->storedLeft;
    }

    Patchwork out;
    auto pending = replacements.begin();
    // Fields that the record did not have go where protobuf itself would put them.
    const auto emitNewBelow = [&](int number) {
        for (; pending != replacements.end() && pending->first < number; ++pending) {
            if (pending->second.storedLeft == 0)
                pending->second.emit(SIZE_MAX, out);
        }
    };
    for (const WireField &field : stored) {
        emitNewBelow(field.number);
        if (Replacement *replacement = replacementFor(field))
            replacement->emit(--replacement->storedLeft == 0 ? SIZE_MAX : 1, out);
        else
            out.append(excerpt(field.whole));
    }
    emitNewBelow(INT_MAX);
    return out;
}

class RecordWriter
{
public:
    explicit RecordWriter(Ref<InputFile> source) : m_source(std::move(source)) {}

    Result<> verifyUnchanged() const
    {
        for (const Ref<InputFile> &file : m_readers | std::views::keys)
            TRY(file->verifyUnchanged());
        return m_source->verifyUnchanged();
    }

    template <class T>
    Result<Patchwork> body(const T &record)
    {
        const Excerpt excerpt = excerptsOf(record.origin);
        if (record.pristine) {
            Patchwork out = excerpt(record.origin.body);
            for (const ByteRange &part : record.origin.continuations)
                out.append(excerpt(part));
            return out;
        }
        std::vector<WireField> stored;
        TRY(readerOf(record.origin).scan(record.origin, stored, joinedNumberOf<T>));
        if constexpr (std::is_same_v<T, Node>) {
            TRY_ASSIGN(const bool isPlain, isPlainNode(record, stored));
            if (isPlain)
                return Patchwork(record.proto().SerializeAsString());
        }
        Replacements replacements;
        TRY(replaceOwnFields(record, stored, replacements));
        if constexpr (std::is_same_v<T, Tensor>) {
            if (record.newData) {
                TRY_ASSIGN(const auto field, newDataField(record));
                replacements[field.first].items = {field.second};
            }
        }

        Result<> outcome;
        record.childFields([&](int number, const auto &container) {
            Replacement &replacement = replacements[number];
            replacement.ofRecords = true;
            forEachRecord(container, [&](const auto &child) {
                if (outcome)
                    outcome = appendField(number, *child, replacement.items);
            });
        });
        TRY(std::move(outcome));
        return spliced(stored, replacements, excerpt);
    }

private:
    Excerpt excerptsOf(const Origin &origin)
    {
        if (!origin.file || origin.file == m_source)
            return {};
        readerOf(origin); // so that its file is verified too
        return {origin.file};
    }

    // Whether it has no attributes and was stored as protobuf itself would, so no bytes need
    // keeping.
    Result<bool> isPlainNode(const Node &node, std::span<const WireField> stored)
    {
        if (!node.attributes.empty())
            return false;
        std::string bytes;
        for (const WireField &field : stored)
            TRY(readerOf(node.origin).append(field.whole, bytes));
        onnx::NodeProto original;
        return original.ParseFromString(bytes) && original.SerializeAsString() == bytes;
    }

    // A record that an edit made has no file, and nothing is read for it.
    WireReader &readerOf(const Origin &origin)
    {
        const Ref<InputFile> &file = origin.file ? origin.file : m_source;
        return m_readers.try_emplace(file, *file).first->second;
    }

    template <class T>
    Result<> appendField(int number, const T &record, std::vector<Patchwork> &items)
    {
        const Origin &origin = record.origin;
        if (record.pristine && origin.fieldNumber == number) {
            const Excerpt excerpt = excerptsOf(origin);
            items.push_back(excerpt(
                {origin.body.offset - origin.headerSize, origin.body.size + origin.headerSize}));
            for (const ByteRange &part : origin.continuations)
                items.emplace_back(delimitedHeader(number, part.size)).append(excerpt(part));
            return {};
        }
        TRY_ASSIGN(const Patchwork content, body(record));
        items.emplace_back(delimitedHeader(number, content.size())).append(content);
        return {};
    }

    template <class T>
    Result<> replaceOwnFields(const T &record, std::span<const WireField> stored,
                              Replacements &replacements)
    {
        const bool dataInFile = std::is_same_v<T, Tensor> && keepsDataInFile(stored);
        std::string ownBytes;
        for (const WireField &field : stored) {
            if constexpr (std::is_same_v<T, Tensor>) {
                if (dataInFile && holdsElements(field)) {
                    if (record.storedData.empty()) // an edit gave the tensor other elements
                        replacements.try_emplace(field.number);
                    continue;
                }
            }
            if (!field.isDelimited || !holdsRecords(record, field.number))
                TRY(readerOf(record.origin).append(field.whole, ownBytes));
        }
        typename T::Proto original;
        if (!original.ParseFromString(ownBytes))
            return fail(ErrorCode::Unreadable, "the source file no longer parses");
        TRY_ASSIGN(FieldsByNumber before, canonicalFields(original));
        TRY_ASSIGN(FieldsByNumber after, canonicalFields(record.proto()));
        for (const auto &[number, items] : before)
            after.try_emplace(number);
        for (const auto &[number, items] : after) {
            if (items != before[number])
                replacements[number].items =
                    changedItems(number, before[number], items, stored, excerptsOf(record.origin));
        }
        return {};
    }

    Ref<InputFile> m_source;
    std::map<Ref<InputFile>, WireReader> m_readers;
};

} // namespace

Result<std::pair<int, Patchwork>> newDataField(const Tensor &tensor)
{
    if (!tensor.newData)
        return {};
    const ElementType &type = *findElementType(tensor.proto().data_type());
    // What no file can hold in either form is not encoded just to learn its size.
    const bool isRaw =
        tensor.newDataForm == DataForm::Raw || tensor.newData->size() > 8 * maxMessageSize;
    TRY_ASSIGN(const Ref<ByteSource> body,
               isRaw ? tensor.newData : packedEntries(type, tensor.newData));
    const int number = isRaw ? int{onnx::TensorProto::kRawDataFieldNumber} : typedFieldNumber(type);
    Patchwork field(delimitedHeader(number, body->size()));
    field.append(body);
    return std::pair(number, field);
}

Result<Patchwork> encodeModel(const Model &model)
{
    RecordWriter writer(model.source);
    auto content = writer.body(model);
    // First, since a rewritten source is the cause of whatever else went wrong.
    TRY(writer.verifyUnchanged());
    return content;
}

Result<std::string> modelBytes(const Model &model)
{
    TRY_ASSIGN(const Patchwork content, encodeModel(model));
    return content.bytes(model.source);
}

} // namespace smith
