#include "core/runtime/inputs/picture_input.h"

#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/model/tensor/conversion.h"
#include "core/model/tensor/picture_layout.h"
#include "core/model/tensor/plane.h"
#include "core/model/tensor/type_text.h"

#include <cmath>

namespace smith {

bool isPictureFile(const Path &path)
{
    return std::ranges::contains(pictureExtensions, lowered(pathToText(path.extension())));
}

Result<TensorData> pictureAsInput(const Path &path, const ElementType &type, Dims dims,
                                  const PictureScaling &scaling)
{
    ENSURE(pictureDecoder != nullptr);
    const auto layout = pictureLayoutOf(dims);
    const std::int64_t declared = layout && layout->channels ? dims[*layout->channels] : 1;
    const auto channels = static_cast<std::size_t>(declared < 0 ? 3 : declared);
    if (!layout || channels == 0 || channels == 2 || channels > 4 ||
        (!type.isInteger() && type.kind != ElementType::Kind::Float))
        return fail(ErrorCode::Refused, "a picture does not fit {}", formatType(type.code, dims));
    for (const std::vector<double> *list : {&scaling.mean, &scaling.deviation}) {
        if (list->size() > 1 && list->size() != channels)
            return fail(ErrorCode::BadValue,
                        "it has {}, and the mean or the deviation has {} numbers",
                        counted(channels, "channel"), list->size());
    }
    TRY_ASSIGN(const Pixels pixels,
               pictureDecoder(path, dims[layout->width], dims[layout->height]));
    dims[layout->width] = pixels.width;
    dims[layout->height] = pixels.height;
    if (layout->channels)
        dims[*layout->channels] = static_cast<std::int64_t>(channels);
    std::ranges::replace(dims, -1, 1);

    const auto ofChannel = [](std::span<const double> list, std::size_t channel, double fallback) {
        return list.empty() ? fallback : list[channel % list.size()];
    };
    const std::uint64_t pixelStride = strideOf(dims, layout->width);
    const std::uint64_t channelStride = layout->channels ? strideOf(dims, *layout->channels) : 0;
    const double white = pixels.hasSixteenBits && type.bits >= 16 ? 65535 : 255;
    std::vector<float> numbers(pixels.colors.size() * channels);
    for (std::size_t index = 0; const auto &color : pixels.colors) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const double level = channels == 1
                                     ? (0.299 * color[0]) + (0.587 * color[1]) + (0.114 * color[2])
                                     : color[channel];
            numbers[(index * pixelStride) + (channel * channelStride)] = static_cast<float>(
                type.isInteger() ? std::round(level * white)
                                 : (level - ofChannel(scaling.mean, channel, 0)) /
                                       ofChannel(scaling.deviation, channel, 1));
        }
        ++index;
    }
    // A batch of a fixed size gets the picture in each place.
    const TensorData floats{
        &float32Type(), dims,
        repeatedBytes(std::string(reinterpret_cast<const char *>(numbers.data()),
                                  numbers.size() * sizeof(float)),
                      elementCount(dims).value_or(0) * sizeof(float))};
    return convertElements(floats, type).transform([](const Converted &converted) {
        return converted.data;
    });
}

} // namespace smith
