#include "core/runtime/inputs/random_input.h"

#include "core/base/text.h"
#include "core/model/tensor/tensor_values.h"
#include "core/model/tensor/type_text.h"

#include <random>

namespace smith {
namespace {

constexpr std::uint64_t mostRandomBytes = std::uint64_t{2} << 30U;

// The lowest, and how many there are from it on.
std::pair<std::int64_t, std::uint64_t> integerRange(const ElementType &type,
                                                    const RandomRequest &request)
{
    const InputRole &role = request.role;
    const bool isSigned = type.kind == ElementType::Kind::Signed;
    const bool isScalar = elementCount(request.dims) == 1;
    const std::uint64_t positives = (lowBits(type.bits) >> (isSigned ? 1U : 0U));
    if (role.isMask)
        return {1, 1};
    if (type.kind == ElementType::Kind::Bool)
        return isScalar ? std::pair(request.style.takesOtherBranches ? 0Z : 1Z, 1UZ)
                        : std::pair(0Z, 2UZ);
    if (role.length != InputRole::Length::None)
        return {request.keyCount - (role.length == InputRole::Length::Total ? 0 : 1), 1};
    if (role.indexLimit)
        return {0, std::min(static_cast<std::uint64_t>(*role.indexLimit - 1), positives) + 1};
    // Half of a sample rate is likely to be the other one that the model takes.
    if (role.expected && isScalar && request.style.takesOtherBranches)
        return {*role.expected > 1 ? *role.expected / 2 : 1 - *role.expected, 1};
    if (role.expected && isScalar)
        return {*role.expected, 1};
    if (type.bits <= 8)
        return {isSigned ? -static_cast<std::int64_t>(positives) - 1 : 0, lowBits(type.bits) + 1};
    return {1, 9}; // good as a count, a size or a divisor
}

// Each row has another amount of it, and keeps at least one position.
bool isPadding(const RandomRequest &request, std::uint64_t index)
{
    if (!request.role.isMask || request.style.padding == Padding::None || request.dims.empty())
        return false;
    const auto length = static_cast<std::uint64_t>(request.dims.back());
    const std::uint64_t amount = std::min(length - 1, 1 + (index / length % 3));
    return request.style.padding == Padding::Left ? index % length < amount
                                                  : index % length >= length - amount;
}

double randomReal(const RandomRequest &request, double fraction)
{
    if (request.style.isLoud && request.isPicture)
        return 255 * fraction;
    if (request.role.mustBePositive ||
        request.type.part().specials == ElementType::Specials::PowersOfTwo)
        return 1 - (0.99 * fraction);
    return ((2 * fraction) - 1) * (request.style.isLoud && request.role.isSound ? 32'767 : 1);
}

} // namespace

Result<TensorData> randomInput(const RandomRequest &request)
{
    const ElementType &type = request.type;
    const Dims &dims = request.dims;
    const bool isText = type.kind == ElementType::Kind::String;
    const std::uint64_t count = elementCount(dims).value_or(mostRandomBytes * 8);
    if ((isText ? count * sizeof(std::string) : type.byteCount(count)) > mostRandomBytes)
        return fail(ErrorCode::Refused, "{} is more than {} of random values; choose smaller sizes",
                    formatType(type.code, dims), byteSize(mostRandomBytes));
    // The standard fixes this generator's output, but not that of its distributions.
    std::seed_seq seeds{request.seed, request.seed >> 32U, std::uint64_t{request.position}};
    std::mt19937_64 generator(seeds);
    if (isText) {
        TensorValues words{&type, dims};
        for (std::uint64_t index = 0; index < count; ++index)
            words.strings.push_back(std::to_string(generator() % 10));
        return dataOf(words);
    }
    const ElementType &part = type.part();
    const auto [lowest, span] = integerRange(part, request);
    const bool isIndex = request.role.indexLimit.has_value();
    std::string bytes(type.byteCount(count), '\0');
    for (std::uint64_t index = 0; index < count * type.partCount(); ++index) {
        const std::uint64_t bits = generator();
        const std::int64_t whole =
            isPadding(request, index) ? 0 : lowest + static_cast<std::int64_t>(bits % span);
        const double fraction = static_cast<double>(bits >> 40U) / (1U << 24U);
        const double real = randomReal(request, fraction);
        storeElement(
            part, bytes.data(), index,
            part.kind == ElementType::Kind::Float
                ? nearestFloat(part, isIndex ? static_cast<double>(whole) : real).value_or(0)
                : static_cast<ElementBits>(whole) & lowBits(part.bits));
    }
    return TensorData{&type, dims, bytesInMemory(std::move(bytes))};
}

} // namespace smith
