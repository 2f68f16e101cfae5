#include "core/runtime/compare/allowance.h"

#include "core/model/tensor/channel_errors.h"

namespace smith {
namespace {

struct MeasuredPair
{
    const RunValue &before;
    const RunValue &after;
    const Comparison &found;

    bool isTensor() const { return before.kind == RunValue::Kind::Tensor; }
    const ElementType &type() const
    {
        return isTensor() ? before.tensor.type->part() : float32Type();
    }
    bool isFloat() const { return type().kind == ElementType::Kind::Float; }
};

Result<std::string> excessOver(const Tolerance & /*tolerance*/, const MeasuredPair &pair)
{
    return pair.found.agreement() == Agreement::Different ? describeComparison(pair.found) : "";
}

Result<std::string> excessOver(const Rounding &rounding, const MeasuredPair &pair)
{
    const Comparison &found = pair.found;
    const ElementType &type = pair.type();
    const double share = std::max({rounding.ofLargestFloat32, std::ldexp(16.0, -type.mantissaBits),
                                   rounding.isQuantized ? 0.05 : 0, rounding.isExtreme ? 0.01 : 0});
    const double steps = rounding.isQuantized && type.isInteger() && type.bits <= 16 ? 2 : 0;
    const double allowed =
        pair.isFloat() ? std::max(share * found.largestMagnitude,
                                  rounding.isExtreme ? smallestTellingValue : rounding.absolute)
                       : steps;
    bool isSame = found.mismatch.empty() &&
                  (rounding.isExtreme ? found.notFiniteInNew : found.notFiniteInOne) == 0 &&
                  (found.measured > 0 ? found.largestError <= allowed : found.beyondTolerance == 0);
    if (isSame && pair.isTensor() && pair.isFloat() && type.bits >= 32 && !rounding.isQuantized &&
        !rounding.isExtreme && found.largestError > smallestTellingValue) {
        TRY_ASSIGN(const auto channels, channelErrors(pair.before.tensor, pair.after.tensor));
        isSame = std::ranges::all_of(channels, [&](const ChannelError &channel) {
            return channel.error <= std::max(10 * share * channel.scale, smallestTellingValue);
        });
    }
    return isSame ? "" : describeComparison(found);
}

// A detector's scores are too small to show in the cosine beside its boxes.
Result<bool> hasRuinedChannel(const MeasuredPair &pair)
{
    constexpr double smallestError = 0.01;
    constexpr std::uint64_t fewestElements = 16;
    if (!pair.isTensor() || pair.found.largestError <= smallestError)
        return false;
    TRY_ASSIGN(const auto channels, channelErrors(pair.before.tensor, pair.after.tensor));
    return std::ranges::any_of(channels, [&](const ChannelError &channel) {
        return channel.elements >= fewestElements &&
               channel.scale < pair.found.largestMagnitude / 20 &&
               channel.error > std::max(channel.scale / 2, smallestError);
    });
}

Result<std::string> excessOver(const Loss &loss, const MeasuredPair &pair)
{
    const Comparison &found = pair.found;
    if (!pair.isFloat() || found.hasOtherShape)
        return "";
    if (found.notFiniteInOne > 0)
        return "it is not finite";
    if (found.cosineOrBound() < loss.leastCosine)
        return formatted("cosine {:.3f}, under {}", found.cosineOrBound(), loss.leastCosine);
    TRY_ASSIGN(const bool isRuined, hasRuinedChannel(pair));
    if (isRuined)
        return "its smaller channels are lost";
    const auto [least, most] = std::minmax(found.squaresBefore, found.squaresAfter);
    const double factor = least > 0 ? std::sqrt(most / least) : 1;
    return factor > loss.largestFactor ? formatted("off by a factor of {:.2f}", factor) : "";
}

} // namespace

Agreement Deviation::agreement() const
{
    if (!excess.empty())
        return Agreement::Different;
    if (measured.hasOtherShape || measured.notFiniteInBoth > 0 || measured.elements == 0)
        return Agreement::Inconclusive;
    return measured.unequal > 0 ? Agreement::Close : Agreement::Identical;
}

Result<Deviation> deviationOf(const RunValue &before, const RunValue &after,
                              const Allowance &allowance, const Progress &progress)
{
    const auto *own = std::get_if<Tolerance>(&allowance);
    TRY_ASSIGN(const Comparison found,
               compareValues(before, after, own != nullptr ? *own : Tolerance{0, 0}, progress));
    const MeasuredPair pair{before, after, found};
    TRY_ASSIGN(std::string excess,
               std::visit([&](const auto &rule) { return excessOver(rule, pair); }, allowance));
    return Deviation{found, std::move(excess)};
}

bool tellsNothing(const Comparison &measured)
{
    return measured.elements == measured.notFiniteInBoth ||
           (measured.measured > 0 && measured.largestMagnitude < smallestTellingValue);
}

} // namespace smith
