#include "core/io/reader.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "core/io/foreign_file.h"
#include "core/io/text/text_file.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/element_type.h"

namespace smith {
namespace {

Origin originOf(const WireField &field)
{
    return {.body = field.body,
            .continuations = {},
            .headerSize = static_cast<std::uint8_t>(field.whole.size - field.body.size),
            .fieldNumber = static_cast<std::uint8_t>(field.number)};
}

// Counting stops once it is past the limit, and leaves damage for the reader to find.
template <class T>
std::uint64_t countRecords(WireReader &wire, ByteRange body, int depth)
{
    static const T prototype;
    std::uint64_t count = 1;
    for (std::uint64_t offset = body.offset;
         offset < body.end() && count <= maxRecords && depth <= 4 * maxGraphDepth;) {
        const auto field = wire.fieldAt(offset, body.end());
        if (!field)
            break;
        prototype.childFields([&]<class Container>(int number, const Container &) {
            if (number != field->number || !field->isDelimited)
                return;
            if constexpr (std::ranges::range<Container>)
                count +=
                    countRecords<std::remove_const_t<typename Container::value_type::element_type>>(
                        wire, field->body, depth + 1);
            else
                count += countRecords<std::remove_const_t<typename Container::element_type>>(
                    wire, field->body, depth + 1);
        });
        offset = field->whole.end();
    }
    return count;
}

// Walks down the records and hands each one's own fields to its generated parser.
class RecordReader
{
public:
    RecordReader(const Ref<InputFile> &file, Storage &storage, const Progress &progress)
        : m_file(file), m_storage(storage), m_progress(progress), m_wire(*file)
    {}

    template <class T>
    Result<Ref<T>> read(Origin origin)
    {
        TRY(countRecord(origin));
        auto record = std::make_shared<T>();
        record->id = m_lastId;
        record->origin = std::move(origin);
        record->origin.file = m_file;
        record->pristine.set();

        constexpr int deeper = std::is_same_v<T, Graph> ? 1 : 0;
        m_graphDepth += deeper;
        if (m_graphDepth > maxGraphDepth) {
            return fail(ErrorCode::Unreadable, "its graphs are nested more than {} deep, the limit",
                        maxGraphDepth);
        }
        const std::size_t first = m_fields.size();
        TRY(m_wire.scan(record->origin, m_fields, joinedNumberOf<T>));
        TRY(readOwnFields(*record, std::span(m_fields).subspan(first)));
        const std::size_t last = m_fields.size();
        Result<> outcome;
        record->childFields([&](int number, auto &container) {
            if (outcome)
                outcome = readChildren(number, first, last, container);
        });
        TRY(std::move(outcome));
        m_fields.resize(first);
        m_graphDepth -= deeper;
        finish(*record);
        return record;
    }

private:
    Result<> countRecord(const Origin &origin)
    {
        // Counting takes a fraction of the time of reading, and next to no memory.
        constexpr RecordId manyRecords = 400'000;
        ++m_lastId;
        if (m_lastId == manyRecords &&
            countRecords<Model>(m_wire, {0, m_file->size()}, 0) > maxRecords)
            return fail(ErrorCode::Unreadable,
                        "it has more than {} nodes, attributes and tensors, the limit",
                        grouped(maxRecords));
        if (m_lastId % 4096 != 0)
            return {};
        m_reached = std::max(m_reached, origin.body.offset);
        return m_progress.advance(m_reached, m_file->size());
    }

    template <class T>
    Result<> readOwnFields(T &record, std::span<const WireField> fields)
    {
        const bool dataStays = std::is_same_v<T, Tensor> && keepsDataInFile(fields);
        m_ownBytes.clear();
        for (const WireField &field : fields) {
            if constexpr (std::is_same_v<T, Tensor>) {
                if (dataStays && holdsElements(field)) {
                    record.storedData.push_back(
                        {field.number, field.whole, field.body, field.isDelimited});
                    continue;
                }
            }
            if (!field.isDelimited || !holdsRecords(record, field.number))
                TRY(m_wire.append(field.whole, m_ownBytes));
        }
        if (!record.mutableProto().ParseFromString(m_ownBytes)) {
            return fail(ErrorCode::Unreadable, "it is damaged: the {} at byte {} does not parse",
                        record.proto().GetDescriptor()->name(), grouped(record.origin.body.offset));
        }
        return {};
    }

    // `m_fields` grows during the recursion, so this goes by index.
    template <class Container>
    Result<> readChildren(int number, std::size_t first, std::size_t last, Container &container)
    {
        if constexpr (std::ranges::range<Container>) {
            using Child = std::remove_const_t<typename Container::value_type::element_type>;
            constexpr bool isShared = std::is_same_v<Container, SharedList<Child>>;
            [[maybe_unused]] typename SharedList<Child>::Builder list;
            for (std::size_t index = first; index < last; ++index) {
                if (m_fields[index].number != number || !m_fields[index].isDelimited)
                    continue;
                TRY_ASSIGN(Ref<Child> child, read<Child>(originOf(m_fields[index])));
                if constexpr (isShared)
                    list.append(std::move(child));
                else
                    container.push_back(std::move(child));
            }
            if constexpr (isShared)
                container = std::move(list).finish();
        } else {
            using Child = std::remove_const_t<typename Container::element_type>;
            std::optional<Origin> origin;
            for (const WireField &field : std::span(m_fields).subspan(first, last - first)) {
                if (field.number != number || !field.isDelimited)
                    continue;
                if (origin)
                    origin->continuations.push_back(field.body);
                else
                    origin = originOf(field);
            }
            if (origin) {
                TRY_ASSIGN(container, read<Child>(std::move(*origin)));
            }
        }
        return {};
    }

    void finish(auto & /*record*/) {}
    void finish(Function &function) { function.body.id = ++m_lastId; }
    void finish(Model &model)
    {
        model.source = m_file;
        model.lastId = m_lastId;
    }
    void finish(Tensor &tensor)
    {

        if (!tensor.isExternal())
            return;
        const std::string location = externalEntry(tensor.proto(), "location").value_or("");
        Ref<DataFile> &file = m_dataFiles[location];
        if (!file) {
            file = std::make_shared<DataFile>(findDataFile(m_storage.path, location));
            m_storage.dataFiles[file] = file;
        }
        tensor.dataFile = file;
    }

    Ref<InputFile> m_file;
    Storage &m_storage;
    const Progress &m_progress;
    WireReader m_wire;
    std::vector<WireField> m_fields; // of the records being read, outermost first
    std::string m_ownBytes;
    std::map<std::string, Ref<DataFile>> m_dataFiles; // by location
    RecordId m_lastId = 0;
    std::uint64_t m_reached = 0;
    int m_graphDepth = 0;
};

// Writers put the IR version first, or at least another of ModelProto's fields.
bool startsLikeModel(std::string_view head)
{
    return !head.empty() && std::string_view("\x08\x12\x1a\x22\x28\x32\x3a\x42").contains(head[0]);
}

Result<Ref<Model>> readRecords(const Ref<InputFile> &file, std::string_view head, Storage &storage,
                               const Progress &progress)
{
    if (file->size() > maxMessageSize) {
        return fail(ErrorCode::Unreadable,
                    "it has {}, and no ONNX file can reach 2 GiB. If these are a model's external "
                    "weights, open the .onnx file beside them",
                    byteSize(file->size()));
    }
    Origin whole;
    whole.body = {0, file->size()};
    auto model = RecordReader(file, storage, progress).read<Model>(whole);
    TRY(file->verifyUnchanged());
    if (model && (*model)->graph)
        return model;
    if (!model && model.error().code != ErrorCode::Unreadable)
        return model;
    if (!startsLikeModel(head))
        return fail(ErrorCode::Unreadable, "it is not an ONNX model");
    if (!model)
        return model;
    return fail(ErrorCode::Unreadable,
                "it holds no graph: it is truncated, or another kind of protobuf such as a tensor");
}

Result<OpenedModel> readModel(const Ref<InputFile> &file, Storage storage, const Progress &progress)
{
    storage.openedPath = storage.path;
    std::string head;
    TRY(file->append({0, std::min<std::uint64_t>(file->size(), 1024)}, head));
    auto model = readRecords(file, head, storage, progress);
    qCInfo(filesLog) << "read" << file->size() << "bytes, with" << storage.dataFiles.size()
                     << "data files:" << loggedOutcome(model);
    storage.privacy = sourcesOf(storage).privacy;
    if (model)
        return OpenedModel{*std::move(model), std::move(storage)};
    if (model.error().code != ErrorCode::Unreadable)
        return Failure(model.error());
    return fail(ErrorCode::Unreadable, "cannot open {}: {}", shownPath(file->path()),
                describeForeignFile(head).value_or(model.error().message));
}

} // namespace

Result<OpenedModel> openModel(const Path &path, const Progress &progress)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    std::error_code error;
    Storage storage{std::filesystem::absolute(path, error), file->stamp()};
    const auto format = textFormatOf(path);
    if (!format)
        return readModel(file, storage, progress);
    const auto binary = binaryOfText(*file, *format);
    if (!binary)
        return failIn("cannot open " + shownPath(path), binary.error());
    storage.textFile = file;
    TRY_ASSIGN(const Ref<InputFile> held, InputFile::inMemory(*binary, path));
    return readModel(held, storage, progress);
}

Result<OpenedModel> openCopyOfModel(const Path &copy, const Path &original)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(copy));
    return readModel(file, {original}, {});
}

Result<Ref<Tensor>> openTensor(const Ref<InputFile> &file)
{
    std::error_code error;
    Storage storage{std::filesystem::absolute(file->path(), error)};
    const Progress progress;
    const auto tensor =
        RecordReader(file, storage, progress).read<Tensor>({.body = {0, file->size()}});
    if (!tensor || findElementType((*tensor)->proto().data_type()) == nullptr)
        return fail(ErrorCode::Unreadable, "it is not a TensorProto");
    return tensor;
}

Result<OpenedModel> openModelBytes(std::string_view bytes, const Path &name)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::inMemory(bytes, name));
    return readModel(file, {}, {});
}

} // namespace smith
