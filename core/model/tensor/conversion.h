// A tensor's values in another element type.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

struct Converted
{
    TensorData data;           // a copy, which rests on no file that anyone else can reach
    std::uint64_t rounded = 0; // how many values changed
    std::uint64_t roundedToZero = 0;
};

/// Floats round to nearest. Fails, naming the element, at a value outside the type's range or a
/// fraction for an integer. Streams.
Result<Converted> convertElements(const TensorData &source, const ElementType &type,
                                  const Progress &progress = {});

} // namespace smith
