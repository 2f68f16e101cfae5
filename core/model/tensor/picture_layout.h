// Which axes of a tensor are the channels, the height and the width of a picture.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

struct PictureLayout
{
    /// None for a grey picture that has no axis for that.
    std::optional<std::size_t> channels;
    std::size_t height = 0;
    std::size_t width = 1;
};

/// For two to four axes, of which one may be the batch. An open size is negative. The channels are
/// on the axis whose size is `channelCount`, or else 3, 1 or 4, or else small; where both could be,
/// they come first.
std::optional<PictureLayout> pictureLayoutOf(const Dims &dims, std::int64_t channelCount = 3);

/// The declared sizes, with -1 for each open one.
Dims declaredDims(const onnx::TypeProto &type);

} // namespace smith
