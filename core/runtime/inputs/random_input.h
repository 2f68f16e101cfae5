// Made-up values for an input, which suit the nodes that read it.
#pragma once

#include "core/model/tensor/tensor_data.h"
#include "core/runtime/inputs/input_role.h"

namespace smith {

enum class Padding : std::uint8_t { None, Left, Right };

struct RandomStyle
{
    Padding padding = Padding::None; // of masks
    bool takesOtherBranches = false;
    /// Pictures go up to 255 and sound up to 32,767, since their scale is not known.
    bool isLoud = false;
};

struct RandomRequest
{
    const ElementType &type;
    Dims dims;
    InputRole role;
    RandomStyle style;
    bool isPicture = false;
    std::int64_t keyCount = 1; // for an input that holds a length
    std::uint64_t seed = 0;
    std::size_t position = 0; // among the inputs, so that each gets other numbers
};

/// The numbers are the same on every machine.
Result<TensorData> randomInput(const RandomRequest &request);

} // namespace smith
