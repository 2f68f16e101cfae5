#include "core/model/tensor/float_data.h"

#include "core/base/system/processor.h"
#include "core/model/tensor/reductions.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <memory>

namespace smith {
namespace {

FOR_EACH_PROCESSOR void widenHalves(const Half *from, std::span<float> into)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < into.size(); ++index)
        into[index] = from[index];
}

FOR_EACH_PROCESSOR void narrowToHalves(std::span<const float> from, Half *into)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < from.size(); ++index)
        into[index] = static_cast<Half>(from[index]);
}

FOR_EACH_PROCESSOR void widenBrainFloats(const std::uint16_t *from, std::span<float> into)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < into.size(); ++index)
        into[index] = std::bit_cast<float>(std::uint32_t{from[index]} << 16U);
}

FOR_EACH_PROCESSOR void narrowToBrainFloats(std::span<const float> from, std::uint16_t *into)
{
#pragma omp simd simdlen(16)
    for (std::size_t index = 0; index < from.size(); ++index) {
        const auto bits = std::bit_cast<std::uint32_t>(from[index]);
        // Ties go to even, and a NaN must not round to infinity.
        const std::uint32_t rounded =
            std::isnan(from[index]) ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16U) & 1U);
        into[index] = static_cast<std::uint16_t>(rounded >> 16U);
    }
}

template <class T>
std::span<char> writableBytes(std::span<T> items)
{
    return {reinterpret_cast<char *>(items.data()), items.size_bytes()};
}

template <class Narrow>
Result<> readWidened(const TensorData &data, std::uint64_t first, std::span<float> into,
                     void (*widen)(const Narrow *, std::span<float>))
{
    std::vector<Narrow> narrow(into.size());
    TRY(data.bytes->read(first * sizeof(Narrow), writableBytes(std::span(narrow))));
    widen(narrow.data(), into);
    return {};
}

// Small enough for the processor's cache.
constexpr std::uint64_t floatsPerPiece = 1U << 15U;

template <class Stored>
ByteSource::Reader converter(const TensorData &source,
                             void (*store)(std::span<const float>, Stored *))
{
    return [source, store](std::uint64_t offset, std::span<char> into) -> Result<> {
        const std::uint64_t end = (offset + into.size() + sizeof(Stored) - 1) / sizeof(Stored);
        std::vector<float> floats(std::min(floatsPerPiece, end - (offset / sizeof(Stored))));
        std::vector<Stored> stored(floats.size());
        for (std::uint64_t first = offset / sizeof(Stored); first < end; first += floatsPerPiece) {
            const std::span piece = std::span(floats).first(std::min(floatsPerPiece, end - first));
            TRY(readFloats(source, first, piece));
            store(piece, stored.data());
            const auto bytes = writableBytes(std::span(stored).first(piece.size()))
                                   .subspan(std::exchange(offset, 0) % sizeof(Stored));
            const std::size_t count = std::min(bytes.size(), into.size());
            std::memcpy(into.data(), bytes.data(), count);
            into = into.subspan(count);
        }
        return {};
    };
}

} // namespace

bool isComputingFloat(int elementType)
{
    using Types = onnx::TensorProto;
    return elementType == Types::FLOAT || elementType == Types::FLOAT16 ||
           elementType == Types::BFLOAT16;
}

Result<> readFloats(const TensorData &data, std::uint64_t first, std::span<float> into)
{
    if (data.type->code == onnx::TensorProto::FLOAT16)
        return readWidened(data, first, into, widenHalves);
    if (data.type->code == onnx::TensorProto::BFLOAT16)
        return readWidened(data, first, into, widenBrainFloats);
    return data.bytes->read(first * sizeof(float), writableBytes(into));
}

Result<>
forEachFloatPiece(const TensorData &data, const Progress &progress,
                  const std::function<void(std::uint64_t first, std::span<const float>)> &visit)
{
    const std::uint64_t count = data.count();
    std::vector<float> floats(std::min(2 * floatsPerPiece, count));
    for (std::uint64_t first = 0; first < count; first += floats.size()) {
        const std::span piece =
            std::span(floats).first(std::min<std::uint64_t>(floats.size(), count - first));
        TRY(readFloats(data, first, piece));
        visit(first, piece);
        TRY(progress.advance(0, 0));
    }
    return {};
}

Result<double> largestMagnitude(const TensorData &data, const Progress &progress)
{
    double largest = 0;
    TRY(forEachFloatPiece(data, progress, [&](std::uint64_t, std::span<const float> piece) {
        const Extremes extremes = extremesOf(piece);
        largest = std::max({largest, extremes.highest, -extremes.lowest});
    }));
    return largest;
}

TensorData asFloatType(const TensorData &source, const ElementType &type)
{
    ByteSource::Reader reader = converter<float>(
        source, [](std::span<const float> from, float *into) { std::ranges::copy(from, into); });
    if (type.code == onnx::TensorProto::FLOAT16)
        reader = converter(source, narrowToHalves);
    else if (type.code == onnx::TensorProto::BFLOAT16)
        reader = converter(source, narrowToBrainFloats);
    return {&type, source.dims,
            std::make_shared<ByteSource>(type.byteCount(source.count()), std::move(reader))};
}

} // namespace smith
