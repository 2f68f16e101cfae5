#include "core/model/tensor/tensor_values.h"

#include "core/base/text.h"
#include "core/model/tensor/type_text.h"

namespace smith {

std::optional<std::string> whyTensorHasNoText(int elementType, std::span<const std::int64_t> dims)
{
    const auto count = elementCount(dims);
    if (findElementType(elementType) == nullptr || !count)
        return formatted("{} is no valid type", formatType(elementType, dims));
    if (*count > maxTextElements) {
        return formatted(
            "it has {}, and at most {} can be edited as text; use the Tensor tab or set-tensor",
            counted(*count, "element"), grouped(maxTextElements));
    }
    return std::nullopt;
}

std::optional<std::string> whyTensorHasNoText(const Tensor &tensor)
{
    if (tensor.proto().has_segment())
        return "it is a segment of a larger tensor";
    return whyTensorHasNoText(tensor.proto().data_type(), tensor.proto().dims());
}

Result<TensorValues> readTensorValues(const Tensor &tensor)
{
    if (const auto reason = whyTensorHasNoText(tensor))
        return fail(ErrorCode::Refused, "{}", *reason);
    TRY_ASSIGN(const TensorData data, dataOf(tensor));
    return readTensorValues(data);
}

Result<TensorValues> readTensorValues(const TensorData &data)
{
    if (const auto reason = whyTensorHasNoText(data.type->code, data.dims))
        return fail(ErrorCode::Refused, "{}", *reason);
    if (data.strings)
        return TensorValues{data.type, data.dims, {}, *data.strings};
    TRY_ASSIGN(std::vector<ElementBits> elements, data.readBits(0, data.count()));
    return TensorValues{data.type, data.dims, std::move(elements)};
}

TensorData dataOf(const TensorValues &values)
{
    if (values.type->kind == ElementType::Kind::String)
        return {values.type, values.dims, nullptr,
                std::make_shared<std::vector<std::string>>(values.strings)};
    return {values.type, values.dims, bytesInMemory(packedBits(*values.type, values.elements))};
}

Ref<Tensor> withValues(const Tensor &tensor, const TensorValues &values)
{
    return changedCopy(*withoutData(tensor), [&](Tensor &copy) {
        // Only reading from a file can fail.
        copy.mutableProto() = protoWithData(copy, dataOf(values), dataFormOf(tensor)).value();
    });
}

} // namespace smith
