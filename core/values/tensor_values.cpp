#include "core/values/tensor_values.h"

#include "core/base/text.h"
#include "core/io/data_file.h"
#include "core/values/type_text.h"

#include <bit>
#include <cstring>

namespace smith {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is little-endian");

using Field = ElementType::Field;

std::size_t bytesPerElement(const ElementType &type)
{
    return static_cast<std::size_t>(type.bits) / 8;
}

Failure wrongAmount(const Tensor &tensor)
{
    return fail(ErrorCode::Unreadable, "the amount of its data does not fit {}",
                formatType(tensor));
}

// The tensor's message with its data in it.
Result<onnx::TensorProto> loaded(const Tensor &tensor, std::uint64_t size)
{
    onnx::TensorProto proto = tensor.proto();
    if (tensor.isExternal()) {
        TRY_ASSIGN(const ByteRange range, externalRange(tensor, size));
        if (range.size != size)
            return wrongAmount(tensor);
        TRY_ASSIGN(const Ref<InputFile> file, tensor.dataFile->open());
        proto.clear_raw_data();
        TRY(file->append(range, *proto.mutable_raw_data()));
        TRY(file->verifyUnchanged());
    } else if (!tensor.storedData.empty()) {
        return withStoredData(tensor, 12 * maxTextElements); // a varint and its tag for each
    }
    return proto;
}

template <class Visit>
void visitTypedField(onnx::TensorProto &proto, Field field, const Visit &visit)
{
    switch (field) {
    case Field::Float:
        return visit(*proto.mutable_float_data());
    case Field::Double:
        return visit(*proto.mutable_double_data());
    case Field::Int32:
        return visit(*proto.mutable_int32_data());
    case Field::Int64:
        return visit(*proto.mutable_int64_data());
    case Field::Uint64:
        return visit(*proto.mutable_uint64_data());
    case Field::String:
        return;
    }
}

bool usesTypedStorage(const Tensor &tensor)
{
    const onnx::TensorProto &proto = tensor.proto();
    if (!tensor.storedData.empty())
        return tensor.storedData.back().fieldNumber != onnx::TensorProto::kRawDataFieldNumber;
    return !proto.has_raw_data() && proto.float_data_size() + proto.double_data_size() +
                                            proto.int32_data_size() + proto.int64_data_size() +
                                            proto.uint64_data_size() >
                                        0;
}

void clearData(Tensor &tensor)
{
    onnx::TensorProto &proto = tensor.mutableProto();
    if (tensor.isExternal()) {
        proto.clear_data_location();
        proto.clear_external_data();
    }
    for (const Field field :
         {Field::Float, Field::Double, Field::Int32, Field::Int64, Field::Uint64})
        visitTypedField(proto, field, [](auto &entries) { entries.Clear(); });
    proto.clear_string_data();
    proto.clear_raw_data();
    tensor.storedData.clear();
    tensor.file = nullptr;
    tensor.dataFile = nullptr;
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
    return (*count * static_cast<std::uint64_t>(type->bits) + 7) / 8;
}

Result<onnx::TensorProto> withStoredData(const Tensor &tensor, std::uint64_t mostBytes)
{
    std::string bytes;
    for (const StoredData &data : tensor.storedData) {
        if (bytes.size() + data.field.size > mostBytes)
            return wrongAmount(tensor);
        TRY(tensor.file->append(data.field, bytes));
    }
    TRY(tensor.file->verifyUnchanged());
    onnx::TensorProto proto = tensor.proto();
    if (!proto.MergeFromString(bytes))
        return fail(ErrorCode::Unreadable, "its data is damaged");
    return proto;
}

std::optional<std::string> whyTensorHasNoText(const Tensor &tensor)
{
    const ElementType *type = findElementType(tensor.proto().data_type());
    const auto count = elementCount(tensor.proto().dims());
    if (type == nullptr || !type->hasText()) {
        return std::format("tensors of {} cannot be edited as text",
                           elementTypeName(tensor.proto().data_type()));
    }
    if (!count)
        return std::format("{} is no valid shape", formatType(tensor));
    if (*count > maxTextElements) {
        return std::format("it has {}, and at most {} can be edited as text",
                           counted(*count, "element"), grouped(maxTextElements));
    }
    if (tensor.proto().has_segment())
        return "it is a segment of a larger tensor";
    return std::nullopt;
}

Result<TensorValues> readTensorValues(const Tensor &tensor)
{
    if (const auto reason = whyTensorHasNoText(tensor))
        return fail(ErrorCode::Refused, "{}", *reason);
    TensorValues values{findElementType(tensor.proto().data_type()),
                        {tensor.proto().dims().begin(), tensor.proto().dims().end()},
                        {}};
    const std::size_t width = bytesPerElement(*values.type);
    const std::uint64_t count = elementCount(values.dims).value_or(0);
    TRY_ASSIGN(onnx::TensorProto proto, loaded(tensor, count * width));

    // A typed entry holds the element in its low bytes, whether as a value or as a bit pattern.
    const auto take = [&](const void *element) {
        std::memcpy(&values.elements.emplace_back(), element, width);
    };
    if (proto.has_raw_data()) {
        if (proto.raw_data().size() != count * width)
            return wrongAmount(tensor);
        for (std::size_t index = 0; index < count; ++index)
            take(proto.raw_data().data() + (index * width));
    } else {
        visitTypedField(proto, values.type->field, [&](const auto &entries) {
            for (const auto &entry : entries)
                take(&entry);
        });
    }
    if (values.elements.size() != count)
        return wrongAmount(tensor);
    return values;
}

Ref<Tensor> withValues(const Tensor &tensor, const TensorValues &values)
{
    const ElementType &type = *values.type;
    return changedCopy(tensor, [&](Tensor &copy) {
        clearData(copy);
        onnx::TensorProto &proto = copy.mutableProto();
        proto.set_data_type(type.code);
        proto.mutable_dims()->Assign(values.dims.begin(), values.dims.end());
        if (usesTypedStorage(tensor)) {
            visitTypedField(proto, type.field, [&](auto &entries) {
                for (const ElementBits bits : values.elements) {
                    const std::int64_t extended = elementAsInteger(type, bits);
                    std::memcpy(entries.Add(), &extended, sizeof(entries[0]));
                }
            });
            return;
        }
        const std::size_t width = bytesPerElement(type);
        std::string raw(values.elements.size() * width, '\0');
        for (std::size_t index = 0; index < values.elements.size(); ++index)
            std::memcpy(&raw[index * width], &values.elements[index], width);
        proto.set_raw_data(std::move(raw));
    });
}

} // namespace smith
