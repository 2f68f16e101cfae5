#include "core/model/tensor/quantize.h"

#include "core/base/system/processor.h"
#include "core/base/system/scratch_file.h"
#include "core/model/tensor/float_data.h"
#include "core/model/tensor/plane.h"

#include <cmath>

namespace smith {
namespace {

// The tensor as [outer, length, inner], where `length` is the size of the scheme's axis.
struct ScaleLayout
{
    std::uint64_t length = 1;
    std::uint64_t inner = 1;
    std::uint64_t block = 0;

    /// Whether neighbours in memory have neighbouring scales, and not the same one.
    bool spreads() const { return (block == 0) == (inner == 1); }

    /// Calls `visit(offset, count, scale)` for stretches that have one scale, or a row of them.
    void forEachRun(std::uint64_t first, std::uint64_t count, const auto &visit) const
    {
        std::uint64_t within = first % inner;
        std::uint64_t position = first / inner % length;
        std::uint64_t outer = first / inner / length;
        const std::uint64_t blocks = block == 0 ? 0 : (length + block - 1) / block;
        for (std::uint64_t offset = 0; offset < count;) {
            const std::uint64_t alongAxis =
                block == 0 ? length - position
                           : std::min(block - (position % block), length - position);
            const std::uint64_t run =
                std::min(inner > 1 ? inner - within : alongAxis, count - offset);
            visit(offset, run,
                  block == 0 ? position
                             : ((((outer * blocks) + (position / block)) * inner) + within));
            offset += run;
            within = 0;
            position += inner > 1 ? 1 : run;
            outer += position / length;
            position %= length;
        }
    }
};

// Each returns the sum of the squares.
FOR_EACH_PROCESSOR float raisePeaks(std::span<const float> values, float *peaks)
{
    float squares = 0;
#pragma omp simd simdlen(16) reduction(+ : squares)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const float magnitude = std::abs(values[index]);
        peaks[index] = magnitude > peaks[index] ? magnitude : peaks[index];
        squares += magnitude * magnitude;
    }
    return squares;
}

FOR_EACH_PROCESSOR float raisePeak(std::span<const float> values, float &kept)
{
    float peak = kept;
    float squares = 0;
#pragma omp simd simdlen(16) reduction(max : peak) reduction(+ : squares)
    for (std::size_t index = 0; index < values.size(); ++index) { // NOLINT(*-loop-convert): simd
        const float magnitude = std::abs(values[index]);
        peak = magnitude > peak ? magnitude : peak;
        squares += magnitude * magnitude;
    }
    kept = peak;
    return squares;
}

FOR_EACH_PROCESSOR void roundToSteps(std::span<const float> values, const float *scales,
                                     float lowest, float highest, std::int8_t *into)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < values.size(); ++index) {
        const float steps = std::nearbyint(values[index] / scales[index]);
        const float above = steps > lowest ? steps : lowest;
        into[index] =
            static_cast<std::int8_t>(static_cast<std::int32_t>(above < highest ? above : highest));
    }
}

FOR_EACH_PROCESSOR void packNibbles(std::span<std::uint8_t> into, const std::int8_t *numbers)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < into.size(); ++index)
        into[index] =
            static_cast<std::uint8_t>((static_cast<std::uint8_t>(numbers[2 * index]) & 0xfU) |
                                      (static_cast<unsigned>(numbers[(2 * index) + 1]) << 4U));
}

Result<> readQuantized(const TensorData &source, const TensorData &scales, ScaleLayout layout,
                       int bits, std::uint64_t offset, std::span<char> into)
{
    constexpr std::uint64_t bytesPerPiece = 1U << 15U;
    const std::uint64_t perByte = bits == 4 ? 2 : 1;
    const std::uint64_t most = std::min<std::uint64_t>(bytesPerPiece, into.size()) * perByte;
    std::vector<float> values(most);
    std::vector<float> divisors(most);
    std::vector<std::int8_t> numbers(bits == 4 ? most : 0);
    std::vector<float> near;
    for (std::uint64_t done = 0; done < into.size(); done += bytesPerPiece) {
        const std::span bytes = into.subspan(done, std::min(bytesPerPiece, into.size() - done));
        const std::uint64_t first = (offset + done) * perByte;
        const std::span piece =
            std::span(values).first(std::min(bytes.size() * perByte, source.count() - first));
        TRY(readFloats(source, first, piece));
        std::uint64_t lowest = UINT64_MAX;
        std::uint64_t end = 0;
        layout.forEachRun(first, piece.size(),
                          [&](std::uint64_t, std::uint64_t count, std::uint64_t scale) {
                              lowest = std::min(lowest, scale);
                              end = std::max(end, scale + (layout.spreads() ? count : 1));
                          });
        near.resize(end - lowest);
        TRY(readFloats(scales, lowest, near));
        layout.forEachRun(first, piece.size(),
                          [&](std::uint64_t at, std::uint64_t count, std::uint64_t scale) {
                              if (layout.spreads())
                                  std::copy_n(&near[scale - lowest], count, &divisors[at]);
                              else
                                  std::fill_n(&divisors[at], count, near[scale - lowest]);
                          });
        if (bits == 8) {
            roundToSteps(piece, divisors.data(), -127, 127,
                         reinterpret_cast<std::int8_t *>(bytes.data()));
            continue;
        }
        numbers[(bytes.size() * 2) - 1] = 0; // the last byte may be half empty
        roundToSteps(piece, divisors.data(), -8, 7, numbers.data());
        packNibbles({reinterpret_cast<std::uint8_t *>(bytes.data()), bytes.size()}, numbers.data());
    }
    return {};
}

// The scales go to a file, since a large model in blocks has too many for memory.
Result<TensorData> storedScales(std::span<const float> scales, const Dims &dims,
                                const ElementType &type)
{
    const TensorData floats{&float32Type(), dims,
                            bytesInMemory(std::string(reinterpret_cast<const char *>(scales.data()),
                                                      scales.size_bytes()))};
    const std::uint64_t size = type.byteCount(scales.size());
    TRY_ASSIGN(std::string bytes, asFloatType(floats, type).bytes->slice({0, size}));
    if (size <= 1U << 15U)
        return TensorData{&type, dims, bytesInMemory(std::move(bytes))};
    TRY_ASSIGN(const auto region, ScratchRegion::allocate(size));
    TRY(region->write(0, bytes));
    return TensorData{
        &type, dims,
        std::make_shared<ByteSource>(size, std::bind_front(&ScratchRegion::read, region))};
}

} // namespace

Result<QuantizedTensor> quantizeTensor(const TensorData &source, const QuantizationScheme &scheme,
                                       const Progress &progress)
{
    const std::int64_t length = source.dims[scheme.axis];
    const ScaleLayout layout{static_cast<std::uint64_t>(length), strideOf(source.dims, scheme.axis),
                             static_cast<std::uint64_t>(scheme.block)};
    Dims scaleDims{length};
    if (scheme.block != 0) {
        scaleDims = source.dims;
        scaleDims[scheme.axis] = (length + scheme.block - 1) / scheme.block;
    }
    std::vector<float> scales(elementCount(scaleDims).value_or(0));
    double squares = 0;
    TRY(forEachFloatPiece(source, progress, [&](std::uint64_t first, std::span<const float> piece) {
        layout.forEachRun(
            first, piece.size(), [&](std::uint64_t at, std::uint64_t count, std::uint64_t scale) {
                squares += layout.spreads() ? raisePeaks(piece.subspan(at, count), &scales[scale])
                                            : raisePeak(piece.subspan(at, count), scales[scale]);
            });
    }));
    // At 7.5 steps, the largest weight is off by half a step like any other.
    const float steps = scheme.type->bits == 4 ? 7.5F : 127;
    // Runtimes refuse a scale of 0, and some take a subnormal one for that.
    const float least = source.type->bits == 16 ? 0x1p-24F : std::numeric_limits<float>::min();
    double noise = 0;
    for (float &scale : scales) {
        const float step = scale == 0 ? 0 : std::max(scale / steps, least);
        noise += static_cast<double>(step) * step / 12;
        scale = step == 0 ? 1 : step;
    }
    noise *= static_cast<double>(source.count()) / static_cast<double>(scales.size());

    QuantizedTensor result{{scheme.type, source.dims}};
    TRY_ASSIGN(result.scales, storedScales(scales, scaleDims, *source.type));
    result.values.bytes = std::make_shared<ByteSource>(
        scheme.type->byteCount(source.count()),
        std::bind_front(readQuantized, source, result.scales, layout, scheme.type->bits));
    result.expectedError =
        !std::isfinite(squares) ? NAN : (noise == 0 ? 0 : std::sqrt(noise / squares));
    return result;
}

} // namespace smith
