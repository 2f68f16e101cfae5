#include "core/tensor/picture_layout.h"

#include "core/tensor/dimensions.h"

namespace smith {

std::optional<PictureLayout> pictureLayoutOf(const Dims &dims, std::int64_t channelCount)
{
    if (dims.size() == 2)
        return PictureLayout();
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
                        (dims[first] < 0 || dims[first] > mostChannels);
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
