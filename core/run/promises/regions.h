// Runs each distinct part that an edit rewrote, old against new.
#pragma once

#include "core/analysis/analysis.h"
#include "core/run/promises/evidence.h"

namespace smith {

/// A value that both snapshots have by one name has to be the same in both. So between such values
/// lie regions that can be compared by themselves, with no memory for the whole model.
Result<Evidence> compareRegions(const Analysis &before, const Analysis &after,
                                const Progress &progress);

} // namespace smith
