#include "core/model/tensor/picture_layout.h"

#include "core/model/tensor/dimensions.h"

namespace smith {

std::optional<PictureLayout> pictureLayoutOf(const Dims &dims, std::int64_t channelCount)
{
    // One row, or any number of rows of one length, is a batch of vectors.
    if (dims.size() == 2)
        return dims[0] == 1 || (dims[0] < 0 && dims[1] >= 0) ? std::nullopt
                                                             : std::optional(PictureLayout());
    if (dims.size() != 3 && dims.size() != 4)
        return std::nullopt;
    const std::size_t first = dims.size() - 3;
    const std::size_t last = dims.size() - 1;
    for (const std::int64_t count : {channelCount, 3Z, 1Z, 4Z}) {
        if (dims[first] == count)
            return PictureLayout{first, first + 1, last};
        if (dims[last] == count)
            return PictureLayout{last, first, first + 1};
    }
    constexpr std::int64_t mostChannels = 16;
    const bool isLast = dims[last] > 0 && dims[last] <= mostChannels &&
                        dims[last] != dims[last - 1] &&
                        (dims[first] < 0 || dims[first] > mostChannels);
    // A batch is often open, and the channels hardly ever.
    if (!isLast && dims.size() == 3 && dims[0] < 0)
        return PictureLayout{std::nullopt, 1, 2};
    return isLast ? PictureLayout{last, first, first + 1} : PictureLayout{first, first + 1, last};
}

Dims declaredDims(const onnx::TypeProto &type)
{
    Dims dims;
    for (const Dimension &size : type.tensor_type().shape().dim())
        dims.push_back(isNumber(size) ? size.dim_value() : -1);
    return dims;
}

} // namespace smith
