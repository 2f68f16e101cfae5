// A small tensor from text: a flat or nested list or `fill X`, optionally after a type.
#pragma once

#include "core/model/tensor/tensor_values.h"

namespace smith {

/// What the text leaves unsaid.
struct TensorForm
{
    enum class Shape : std::uint8_t {
        Fixed,        // `dims`
        List,         // one dimension, as long as the list
        ScalarOrList, // likewise, but a lone number is a scalar
    };

    const ElementType *type = nullptr; // null if the text has to name one
    Shape shape = Shape::List;
    std::optional<std::vector<std::int64_t>> dims; // of the tensor that is there
};

/// The form that text for an existing tensor takes. A 1-D tensor of integers (a shape, axes,
/// indices) or an empty one takes any length.
TensorForm formOf(const Tensor &tensor);

TensorForm formOf(const ElementType *type, std::span<const std::int64_t> dims);

/// Whether two shapes differ only in axes of size 1.
bool sameWithoutOnes(const Dims &a, const Dims &b);

/// A flat list, without the type.
std::string formatTensor(const TensorValues &values);

Result<TensorValues> parseTensor(std::string_view text, const TensorForm &form);

/// The largest tensor that `fill X` makes, in bytes.
constexpr std::uint64_t largestFill = std::uint64_t{1} << 31U;

/// Also for a large tensor, since `fill X` takes no memory.
Result<TensorData> parseTensorData(std::string_view text, const TensorForm &form,
                                   std::uint64_t mostBytes = largestFill);

/// Whether the text starts with an element type.
bool startsWithElementType(std::string_view text);

} // namespace smith
