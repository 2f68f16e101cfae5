// The elements of a small tensor, wherever they are stored: raw, typed, in the source file or in a
// data file.
#pragma once

#include "core/model/model.h"
#include "core/values/number_text.h"

namespace smith {

/// Larger tensors are not shown or typed as text.
constexpr std::uint64_t maxTextElements = 16384;

struct TensorValues
{
    const ElementType *type = nullptr;
    std::vector<std::int64_t> dims;
    std::vector<ElementBits> elements;

    bool operator==(const TensorValues &) const = default;
};

/// Nothing if a dimension is negative or the product passes 2^56, which no file can back.
std::optional<std::uint64_t> elementCount(std::span<const std::int64_t> dims);
/// The size of the elements in `raw_data`; nothing for strings, unknown types and bad dims.
std::optional<std::uint64_t> rawSize(const onnx::TensorProto &tensor);

/// The message of a tensor whose data stayed in the source file, with that data.
Result<onnx::TensorProto> withStoredData(const Tensor &tensor, std::uint64_t mostBytes);

/// Why the tensor has no text, or nothing if it has.
std::optional<std::string> whyTensorHasNoText(const Tensor &tensor);

/// For tensors that have text. May read from disk.
Result<TensorValues> readTensorValues(const Tensor &tensor);

/// `tensor` with other values. Its name and other fields stay, and so does its choice of raw or
/// typed storage; an external tensor moves into the model.
Ref<Tensor> withValues(const Tensor &tensor, const TensorValues &values);

} // namespace smith
