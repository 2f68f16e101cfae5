#include "core/model/tensor/scaled_data.h"

#include "core/base/ensure.h"

#include <cstring>

namespace smith {
namespace {

template <class Real>
void scale(std::span<char> bytes, std::uint64_t first, std::span<const double> factors,
           FactorLayout layout)
{
    const std::uint64_t count = bytes.size() / sizeof(Real);
    for (std::uint64_t index = 0; index < count;) {
        const std::uint64_t element = first + index;
        const double factor = factors[(element / layout.groupLength * layout.groupSize) +
                                      (element / layout.runLength % layout.groupSize)];
        for (const std::uint64_t end =
                 std::min(count, index + layout.runLength - (element % layout.runLength));
             index < end; ++index) {
            Real value = 0;
            std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
            value = static_cast<Real>(value * factor);
            std::memcpy(&bytes[index * sizeof value], &value, sizeof value);
        }
    }
}

} // namespace

TensorData scaledData(const TensorData &source, std::vector<double> factors, FactorLayout layout)
{
    ENSURE(source.type->kind == ElementType::Kind::Float && source.type->bits >= 32);
    const std::uint64_t width = source.type->byteCount(1);
    auto reader = [bytes = source.bytes, factors = std::move(factors), layout,
                   width](std::uint64_t offset, std::span<char> into) -> Result<> {
        const std::uint64_t first = offset / width;
        const std::uint64_t end = (offset + into.size() + width - 1) / width;
        TRY_ASSIGN(std::string whole, bytes->slice({first * width, (end - first) * width}));
        (width == sizeof(float) ? scale<float> : scale<double>)(whole, first, factors, layout);
        whole.copy(into.data(), into.size(), offset % width);
        return {};
    };
    return {source.type, source.dims,
            std::make_shared<ByteSource>(source.bytes->size(), std::move(reader))};
}

} // namespace smith
