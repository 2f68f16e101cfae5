#include "core/run/judge/fair_rule.h"

#include "core/tensor/channel_errors.h"

#include <cmath>

namespace smith {

Result<std::optional<std::string>> differenceBeyondRounding(const RunValue &before,
                                                            const RunValue &after, Leeway leeway)
{
    TRY_ASSIGN(const Comparison found, compareValues(before, after, {0, 0}));
    const bool isTensor = before.kind == RunValue::Kind::Tensor;
    const ElementType &type = isTensor ? before.tensor.type->part() : float32Type();
    const bool isFloat = type.kind == ElementType::Kind::Float;
    const double share = std::max({leeway.ofLargestFloat32, std::ldexp(16.0, -type.mantissaBits),
                                   leeway.isQuantized ? 0.05 : 0, leeway.isExtreme ? 0.01 : 0});
    const double steps = leeway.isQuantized && type.isInteger() && type.bits <= 16 ? 2 : 0;
    const double allowed = isFloat
                               ? std::max(share * found.largestMagnitude,
                                          leeway.isExtreme ? smallestTellingValue : leeway.absolute)
                               : steps;
    bool isSame = found.mismatch.empty() &&
                  (leeway.isExtreme ? found.notFiniteInNew : found.notFiniteInOne) == 0 &&
                  (found.measured > 0 ? found.largestError <= allowed : found.beyondTolerance == 0);
    if (isSame && isTensor && isFloat && type.bits >= 32 && !leeway.isQuantized &&
        !leeway.isExtreme && found.largestError > smallestTellingValue) {
        TRY_ASSIGN(const auto channels, channelErrors(before.tensor, after.tensor));
        isSame = std::ranges::all_of(channels, [&](const ChannelError &channel) {
            return channel.error <= std::max(10 * share * channel.scale, smallestTellingValue);
        });
    }
    return isSame ? std::nullopt : std::optional(describeComparison(found));
}

Result<bool> hasRuinedChannel(const RunValue &before, const RunValue &after,
                              const Comparison &whole)
{
    constexpr double smallestError = 0.01;
    constexpr std::uint64_t fewestElements = 16;
    if (before.kind != RunValue::Kind::Tensor || whole.largestError <= smallestError)
        return false;
    TRY_ASSIGN(const auto channels, channelErrors(before.tensor, after.tensor));
    return std::ranges::any_of(channels, [&](const ChannelError &channel) {
        return channel.elements >= fewestElements && channel.scale < whole.largestMagnitude / 20 &&
               channel.error > std::max(channel.scale / 2, smallestError);
    });
}

Result<bool> tellsNothing(const RunValue &value)
{
    TRY_ASSIGN(const Comparison found, compareValues(value, value, {}));
    return found.elements == found.notFiniteInBoth ||
           (found.measured > 0 && found.largestMagnitude < smallestTellingValue);
}

} // namespace smith
