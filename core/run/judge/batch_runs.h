// Holds a model with another batch size to the original, sample by sample.
#pragma once

#include "core/base/progress.h"
#include "core/run/judge/evidence.h"

namespace smith {

/// The one with the larger batch runs once, and the other on its first samples and on its last.
Result<Evidence> compareSampleBySample(const Ref<Model> &before, const Ref<Model> &after,
                                       const Progress &progress);

} // namespace smith
