#include "core/run/promises/evidence.h"

#include <cmath>

namespace smith {

Result<std::optional<std::string>> differenceBeyondRounding(const RunValue &before,
                                                            const RunValue &after, Leeway leeway)
{
    TRY_ASSIGN(const Comparison comparison, compareValues(before, after, {0, 0}));
    const ElementType &type =
        before.kind == RunValue::Kind::Tensor ? before.tensor.type->part() : float32Type();
    double allowed = leeway.isQuantized && type.isInteger() && type.bits <= 16 ? 2 : 0;
    if (type.kind == ElementType::Kind::Float) {
        const double share =
            std::max({leeway.ofLargestFloat32, std::ldexp(16.0, -type.mantissaBits),
                      leeway.isQuantized ? 0.05 : 0});
        allowed = share * comparison.largestMagnitude;
    }
    const bool isSame = comparison.mismatch.empty() && comparison.notFiniteInOne == 0 &&
                        (comparison.measured > 0 ? comparison.largestError <= allowed
                                                 : comparison.beyondTolerance == 0);
    return isSame ? std::nullopt : std::optional(describeComparison(comparison));
}

} // namespace smith
