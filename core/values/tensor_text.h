// A small tensor from text: a flat or nested list or `fill X`, optionally after a type.
#pragma once

#include "core/values/tensor_values.h"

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

Result<TensorValues> parseTensor(std::string_view text, const TensorForm &form);

} // namespace smith
