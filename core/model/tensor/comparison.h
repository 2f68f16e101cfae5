// How far two tensors are apart, in one streaming pass.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

/// Floats agree where |after - before| <= absolute + relative * |before|. All else must be equal.
struct Tolerance
{
    double absolute = 1e-5;
    double relative = 1e-4;
};

/// From best to worst.
enum class Agreement : std::uint8_t { Identical, Close, Inconclusive, Different };

struct Comparison
{
    std::string mismatch; // "BEFORE → AFTER", if the types or shapes differ
    bool hasOtherShape = false;
    std::uint64_t elements = 0;
    std::uint64_t unequal = 0; // bit for bit
    std::uint64_t beyondTolerance = 0;
    std::uint64_t notFiniteInOne = 0;
    std::uint64_t notFiniteInNew = 0; // of those
    std::uint64_t notFiniteInBoth = 0;
    // Counts the elements that are finite on both sides.
    std::uint64_t measured = 0;
    double largestError = 0;
    double largestMagnitude = 0;     // before
    double largestRelativeError = 0; // to the larger of the two values
    double dotProduct = 0;
    double squaresBefore = 0;
    double squaresAfter = 0;

    Agreement agreement() const;
    /// Nothing if a side is all zeros.
    std::optional<double> cosine() const;
    /// Without a cosine, it is 0 if the new side has lost all, and otherwise 1.
    double cosineOrBound() const { return cosine().value_or(squaresBefore > 0 ? 0 : 1); }
};

/// Adds to `into`, so that several tensors can count as one result.
Result<> compareTensors(const TensorData &before, const TensorData &after, Tolerance tolerance,
                        Comparison &into, const Progress &progress = {});
/// "identical", or the errors and the cosine.
std::string describeComparison(const Comparison &comparison);

/// "3 of 1,000 values differ, by up to 0.5"; nothing if all bits are equal. Equal stretches cost no
/// more than reading them.
Result<std::optional<std::string>> describeChangedValues(const TensorData &before,
                                                         const TensorData &after,
                                                         const Progress &progress = {});

} // namespace smith
