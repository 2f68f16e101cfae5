// Takes some samples out of the inputs and the results of a batch.
#pragma once

#include "core/runtime/run_value.h"

namespace smith {

/// The batch sizes at which two models can be compared. An open size gets a number.
struct BatchPairing
{
    std::int64_t oldSize = 1;
    std::int64_t newSize = 1;
    std::map<std::string, std::size_t, std::less<>> axes; // of the inputs that have the batch
};
BatchPairing pairBatches(const Model &before, const Model &after);

Result<NamedValues> samplesOfInputs(NamedValues inputs, const BatchPairing &pairing,
                                    std::int64_t first, std::int64_t count);
/// The part of `all`, a result for `total` samples, that has the shape of `some`. If the shapes say
/// of no such part, it is `all`.
Result<RunValue> samplesOfOutput(const RunValue &all, const RunValue &some, std::int64_t first,
                                 std::int64_t count, std::int64_t total);

} // namespace smith
