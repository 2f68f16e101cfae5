// How far a new result may be from the old one.
#pragma once

#include "core/runtime/run_value.h"

#include <cmath>
#include <variant>

namespace smith {

/// The tails of Sigmoid and Erf are no more exact than this, however small they are.
constexpr double smallestTellingValue = 1e-5;

/// What an exact edit may change, in the whole of a result and in each channel.
struct Rounding
{
    double ofLargestFloat32 = 1e-4; // narrower floats get more
    bool isQuantized = false;       // then a last bit can move a value by a whole step
    /// The inputs were extreme. Rounding then counts for more, and it is no fault to be finite
    /// where the old result is not.
    bool isExtreme = false;
    /// A difference that is always allowed. Of a Sigmoid whose results are all near 0, only such
    /// noise is left.
    double absolute = 0;
};

/// What a lossy edit may change. Integers and shapes may change too, since a close call can tip.
struct Loss
{
    double leastCosine = 0.99;
    /// The cosine is blind to a factor, and so to all that befalls a single number.
    double largestFactor = HUGE_VAL;
};

/// A Tolerance is the user's own rule for each element.
using Allowance = std::variant<Rounding, Loss, Tolerance>;

struct Deviation
{
    Comparison measured;
    /// What goes beyond the allowance. Empty if nothing does.
    std::string excess;

    Agreement agreement() const;
};

Result<Deviation> deviationOf(const RunValue &before, const RunValue &after,
                              const Allowance &allowance, const Progress &progress = {});

/// Whether the old values are empty, all but zero or nowhere finite, so that to agree with them
/// proves nothing.
bool tellsNothing(const Comparison &measured);

} // namespace smith
