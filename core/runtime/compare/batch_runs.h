// Holds a model with another batch size to the original, sample by sample.
#pragma once

#include "core/base/progress.h"
#include "core/runtime/compare/finding.h"

namespace smith {

/// The one with the larger batch runs once, and the other on its first samples and on its last.
Result<Finding> compareSampleBySample(const Ref<Model> &before, const Ref<Model> &after,
                                      const Progress &progress);

} // namespace smith
