// When two results count as the same.
#pragma once

#include "core/run/run_value.h"

namespace smith {

/// The tails of Sigmoid and Erf are no more exact than this, however small they are.
constexpr double smallestTellingValue = 1e-5;

/// How far two results may be apart.
struct Leeway
{
    double ofLargestFloat32 = 1e-4; // narrower floats get more
    bool isQuantized = false;       // then a last bit can move a value by a whole step
    /// The inputs were extreme. Rounding then counts for more, and it is no fault to be finite
    /// where the old result is not.
    bool isExtreme = false;
    /// Of a Sigmoid whose results are all near 0, only this much is left, and it is noise.
    double absolute = 0;
};

/// Nothing if they are the same but for rounding, as a whole and in each channel.
Result<std::optional<std::string>> differenceBeyondRounding(const RunValue &before,
                                                            const RunValue &after, Leeway leeway);

/// Whether a lossy edit has left little of a channel that is too small to show in the whole, as a
/// detector's scores are beside its boxes.
Result<bool> hasRuinedChannel(const RunValue &before, const RunValue &after,
                              const Comparison &whole);

/// Whether it is empty, all but zero or nowhere finite, so that agreeing with it proves nothing.
Result<bool> tellsNothing(const RunValue &value);

} // namespace smith
