#include "core/model/tensor/conversion.h"

#include "core/base/system/processor.h"
#include "core/base/system/scratch_file.h"
#include "core/model/tensor/element_text.h"
#include "core/model/tensor/plane.h"

#include <cmath>

namespace smith {
namespace {

constexpr std::uint64_t elementsPerStep = 1U << 16U;
constexpr std::uint64_t largestCopyInMemory = 1U << 20U;

// The widest type holds every integer and every float of ONNX exactly.
WideFloat exactValue(const ElementType &type, ElementBits bits)
{
    if (type.kind == ElementType::Kind::Signed)
        return elementAsInteger(type, bits);
    return type.kind == ElementType::Kind::Unsigned ? static_cast<WideFloat>(bits)
                                                    : elementAsDouble(type, bits);
}

std::optional<ElementBits> convertNumber(const ElementType &from, ElementBits bits,
                                         const ElementType &to, Converted &result)
{
    if (&from == &to)
        return bits;
    const WideFloat value = exactValue(from, bits);
    if (to.kind != ElementType::Kind::Float) {
        const bool isWhole = std::abs(value) < 0x1p64 && value == std::trunc(value);
        return isWhole ? exactInteger(to, value < 0, static_cast<std::uint64_t>(std::abs(value)))
                       : std::nullopt;
    }
    const auto nearest = nearestFloat(to, static_cast<double>(value));
    if (const WideFloat kept = nearest ? exactValue(to, *nearest) : value;
        kept != value && !std::isnan(value)) {
        ++result.rounded;
        result.roundedToZero += kept == 0 ? 1 : 0;
    }
    return nearest;
}

Result<std::string> convertStep(const TensorData &source, std::uint64_t first, std::size_t count,
                                Converted &result)
{
    const ElementType &to = *result.data.type;
    if (source.type == &to)
        return source.bytes->slice({to.byteCount(first), to.byteCount(count)});
    TRY_ASSIGN(const auto numbers, source.readBits(first, count));
    const ElementType &fromPart = source.type->part();
    const ElementType &toPart = to.part();
    const std::size_t fromParts = source.type->partCount();
    std::vector<ElementBits> converted(count * to.partCount());
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        const std::size_t element = at / fromParts;
        const std::size_t part = at % fromParts;
        if (part >= to.partCount() && exactValue(fromPart, numbers[at]) == 0)
            continue;
        const auto bits = part < to.partCount()
                              ? convertNumber(fromPart, numbers[at], toPart, result)
                              : std::nullopt;
        if (!bits) {
            return fail(ErrorCode::BadValue, "element {} is {}, which does not fit {} ({}{})",
                        formatCoordinates(source.dims, first + element),
                        formatParts(*source.type, std::span(numbers).subspan(element * fromParts)),
                        to.name,
                        toPart.kind == ElementType::Kind::Float ? "" : "whole numbers from ",
                        describeRange(toPart));
        }
        converted[(element * to.partCount()) + part] = *bits;
    }
    return packedBits(to, converted);
}

} // namespace

Result<Converted> convertElements(const TensorData &source, const ElementType &type,
                                  const Progress &progress)
{
    if ((source.strings != nullptr) != (type.kind == ElementType::Kind::String))
        return fail(ErrorCode::BadValue, "it holds {}, which cannot become {}", source.type->name,
                    type.name);
    Converted result{{&type, source.dims, nullptr, source.strings}};
    if (source.strings)
        return result;

    const std::uint64_t total = source.count();
    std::string inMemory;
    std::shared_ptr<ScratchRegion> onDisk;
    if (type.byteCount(total) > largestCopyInMemory) {
        TRY_ASSIGN(onDisk, ScratchRegion::allocate(type.byteCount(total)));
    }
    for (std::uint64_t first = 0; first < total; first += elementsPerStep) {
        TRY_ASSIGN(const std::string bytes,
                   convertStep(source, first, std::min(elementsPerStep, total - first), result));
        if (onDisk)
            TRY(onDisk->write(type.byteCount(first), bytes));
        else
            inMemory += bytes;
        TRY(progress.advance(first, total));
    }
    result.data.bytes =
        onDisk ? std::make_shared<ByteSource>(type.byteCount(total),
                                              std::bind_front(&ScratchRegion::read, onDisk))
               : bytesInMemory(std::move(inMemory));
    return result;
}

} // namespace smith
