#include "core/model/tensor/tensor_data.h"

#include "core/base/text.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/type_text.h"
#include "core/model/tensor/typed_field.h"

#include <cmath>
#include <cstring>

namespace smith {
namespace {

const StoredData *storedRawData(const Tensor &tensor)
{
    const auto last = std::ranges::find_last(
        tensor.storedData, onnx::TensorProto::kRawDataFieldNumber, &StoredData::fieldNumber);
    return last.empty() ? nullptr : &last.front();
}

Result<Ref<ByteSource>> rawBytesOf(const Tensor &tensor, const ElementType &type,
                                   std::uint64_t size)
{
    if (tensor.newData)
        return tensor.newData;
    if (tensor.isExternal()) {
        TRY_ASSIGN(const ByteRange range, externalRange(tensor, size));
        return bytesInFile(tensor.dataFile, range);
    }
    if (const StoredData *raw = storedRawData(tensor))
        return bytesInFile(tensor.origin.file, raw->body);
    if (!tensor.storedData.empty())
        return size == 0 ? bytesInFile(tensor.origin.file, tensor.storedData[0].body)
                         : rawFromStoredEntries(type, tensor, size);
    const onnx::TensorProto &proto = tensor.proto();
    return bytesInMemory(proto.has_raw_data() ? proto.raw_data() : rawFromEntries(type, proto));
}

void clearData(onnx::TensorProto &proto)
{
    if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
        proto.clear_data_location();
        proto.clear_external_data();
    }
    proto.clear_float_data();
    proto.clear_double_data();
    proto.clear_int32_data();
    proto.clear_int64_data();
    proto.clear_uint64_data();
    proto.clear_string_data();
    proto.clear_raw_data();
}

onnx::TensorProto headerFor(onnx::TensorProto proto, const TensorData &data)
{
    clearData(proto);
    proto.set_data_type(data.type->code);
    proto.mutable_dims()->Assign(data.dims.begin(), data.dims.end());
    return proto;
}

// The bytes that hold some elements, and how many numbers come before the first of them there.
Result<std::pair<std::string, std::size_t>> bytesAround(const TensorData &data, std::uint64_t first,
                                                        std::size_t elements)
{
    const auto bits = static_cast<std::uint64_t>(data.type->bits);
    const std::uint64_t start = first * bits / 8;
    TRY_ASSIGN(std::string bytes,
               data.bytes->slice({start, data.type->byteCount(first + elements) - start}));
    return std::pair(std::move(bytes), first * bits % 8 / bits);
}

} // namespace

std::optional<std::uint64_t> elementCount(std::span<const std::int64_t> dims)
{
    if (std::ranges::any_of(dims, [](std::int64_t size) { return size < 0; }))
        return std::nullopt;
    if (std::ranges::contains(dims, 0))
        return 0;
    constexpr std::uint64_t limit = std::uint64_t{1} << 56U;
    std::uint64_t count = 1;
    for (const std::int64_t size : dims) {
        if (count > limit / static_cast<std::uint64_t>(size))
            return std::nullopt;
        count *= static_cast<std::uint64_t>(size);
    }
    return count;
}

std::optional<std::uint64_t> rawSize(const onnx::TensorProto &tensor)
{
    const ElementType *type = findElementType(tensor.data_type());
    const auto count = elementCount(tensor.dims());
    if (type == nullptr || type->bits == 0 || !count)
        return std::nullopt;
    return type->byteCount(*count);
}

Result<onnx::TensorProto> withStoredData(const Tensor &tensor, std::uint64_t mostBytes)
{
    std::string bytes;
    for (const StoredData &data : tensor.storedData) {
        if (bytes.size() + data.field.size > mostBytes)
            return fail(ErrorCode::Refused, "its data is too large to load");
        TRY(tensor.origin.file->append(data.field, bytes));
    }
    TRY(tensor.origin.file->verifyUnchanged());
    onnx::TensorProto proto = tensor.proto();
    if (!proto.MergeFromString(bytes))
        return fail(ErrorCode::Unreadable, "its data is damaged");
    return proto;
}

Result<std::vector<ElementBits>> TensorData::readBits(std::uint64_t first,
                                                      std::size_t elements) const
{
    TRY_ASSIGN(const auto around, bytesAround(*this, first, elements));
    const ElementType &part = type->part();
    std::vector<ElementBits> numbers(elements * type->partCount());
    for (std::size_t index = 0; index < numbers.size(); ++index)
        numbers[index] = loadElement(part, around.first.data(), around.second + index);
    return numbers;
}

Result<> TensorData::readNumbers(std::uint64_t first, std::span<double> into) const
{
    TRY_ASSIGN(const auto around, bytesAround(*this, first, into.size()));
    const ElementType &part = type->part();
    const auto bitsAt = [&](std::size_t index) {
        return loadElement(part, around.first.data(), around.second + index);
    };
    const auto fill = [&](const auto &valueAt) {
        for (std::size_t index = 0; index < into.size(); ++index)
            into[index] = valueAt(index);
    };
    if (type->bits <= 16) {
        fill([&, values = valuesOfPatterns(part)](std::size_t index) {
            return values[bitsAt(index)];
        });
    } else if (type == &float32Type()) {
        fill([&](std::size_t index) {
            float value = 0;
            std::memcpy(&value, &around.first[index * sizeof value], sizeof value);
            return value;
        });
    } else if (type->partCount() == 1) {
        fill([&](std::size_t index) { return elementAsDouble(part, bitsAt(index)); });
    } else {
        fill([&](std::size_t index) {
            return std::hypot(elementAsDouble(part, bitsAt(2 * index)),
                              elementAsDouble(part, bitsAt((2 * index) + 1)));
        });
    }
    return {};
}

Result<TensorData> dataOf(const Tensor &tensor)
{
    const onnx::TensorProto &proto = tensor.proto();
    TensorData data{findElementType(proto.data_type()), {proto.dims().begin(), proto.dims().end()}};
    if (data.type == nullptr || !elementCount(data.dims))
        return fail(ErrorCode::Refused, "{} is no valid type", formatType(tensor));
    if (proto.has_segment())
        return fail(ErrorCode::Refused, "it is a segment of a larger tensor");

    if (data.type->kind == ElementType::Kind::String) {
        TRY_ASSIGN(onnx::TensorProto whole,
                   tensor.storedData.empty() ? proto : withStoredData(tensor, maxMessageSize));
        data.strings = std::make_shared<std::vector<std::string>>(
            *whole.mutable_string_data() | std::views::as_rvalue | std::ranges::to<std::vector>());
    } else {
        TRY_ASSIGN(data.bytes, rawBytesOf(tensor, *data.type, data.type->byteCount(data.count())));
    }
    if (data.strings ? data.strings->size() != data.count()
                     : data.bytes->size() != data.type->byteCount(data.count()))
        return fail(ErrorCode::Unreadable, "the amount of its data does not fit {}",
                    formatType(tensor));
    return data;
}

std::string packedBits(const ElementType &type, std::span<const ElementBits> numbers)
{
    const ElementType &part = type.part();
    std::string bytes(part.byteCount(numbers.size()), '\0');
    for (std::size_t index = 0; index < numbers.size(); ++index)
        storeElement(part, bytes.data(), index, numbers[index]);
    return bytes;
}

Result<bool> haveSameData(const TensorData &a, const TensorData &b, const Progress &progress)
{
    if (a.type != b.type || a.dims != b.dims)
        return false;
    return a.strings ? *a.strings == *b.strings : haveSameBytes(*a.bytes, *b.bytes, progress);
}

DataForm dataFormOf(const Tensor &tensor)
{
    if (tensor.newData)
        return tensor.newDataForm;
    const onnx::TensorProto &proto = tensor.proto();
    const int entries = proto.float_data_size() + proto.double_data_size() +
                        proto.int32_data_size() + proto.int64_data_size() +
                        proto.uint64_data_size();
    const bool isTyped = tensor.storedData.empty() ? !proto.has_raw_data() && entries > 0
                                                   : storedRawData(tensor) == nullptr;
    return isTyped ? DataForm::Typed : DataForm::Raw;
}

Result<onnx::TensorProto> protoWithData(const Tensor &tensor, const TensorData &data, DataForm form)
{
    onnx::TensorProto proto = headerFor(tensor.proto(), data);
    if (data.strings) {
        proto.mutable_string_data()->Add(data.strings->begin(), data.strings->end());
        return proto;
    }
    TRY_ASSIGN(const Ref<ByteSource> body,
               form == DataForm::Raw ? data.bytes : packedEntries(*data.type, data.bytes));
    TRY_ASSIGN(std::string bytes, body->slice({0, body->size()}));
    if (form == DataForm::Raw)
        proto.set_raw_data(std::move(bytes));
    else if (!proto.MergeFromString(delimitedHeader(typedFieldNumber(*data.type), bytes.size()) +
                                    bytes))
        return fail(ErrorCode::Refused, "its data is too large to load");
    return proto;
}

Result<Ref<Tensor>> withData(const Tensor &tensor, const TensorData &data, DataForm form)
{
    auto copy = std::make_shared<Tensor>(*withoutData(tensor));
    if (data.strings || data.bytes->size() <= largestDataInMemory) {
        TRY_ASSIGN(copy->mutableProto(), protoWithData(*copy, data, form));
    } else {
        copy->mutableProto() = headerFor(copy->proto(), data);
        copy->newData = data.bytes;
        copy->newDataForm = form;
    }
    return copy;
}

Ref<Tensor> withoutData(const Tensor &tensor)
{
    return changedCopy(tensor, [](Tensor &copy) {
        clearData(copy.mutableProto());
        copy.storedData.clear();

        copy.dataFile = nullptr;
        copy.newData = nullptr;
    });
}

} // namespace smith
