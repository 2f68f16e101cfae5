// All the elements of a small tensor, in memory.
#pragma once

#include "core/model/tensor/element_text.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Larger tensors are not shown or typed as one list.
constexpr std::uint64_t maxTextElements = 16384;

struct TensorValues
{
    const ElementType *type = nullptr;
    Dims dims;
    std::vector<ElementBits> elements; // two for each complex element
    std::vector<std::string> strings;

    std::size_t count() const { return strings.size() + (elements.size() / type->partCount()); }
    bool operator==(const TensorValues &) const = default;
};

/// Why a tensor of this type and shape has no text, or nothing if it has.
std::optional<std::string> whyTensorHasNoText(int elementType, std::span<const std::int64_t> dims);
std::optional<std::string> whyTensorHasNoText(const Tensor &tensor);

/// For tensors that have text. May read from disk.
Result<TensorValues> readTensorValues(const Tensor &tensor);
Result<TensorValues> readTensorValues(const TensorData &data);

TensorData dataOf(const TensorValues &values);

/// Like `withData`, in the form that the tensor has, and with the elements always in `proto()`.
Ref<Tensor> withValues(const Tensor &tensor, const TensorValues &values);

} // namespace smith
