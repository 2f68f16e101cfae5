// Runs two whole models, with the runtime's optimiser off unless it says otherwise.
#pragma once

#include "core/run/promises/evidence.h"
#include "core/run/runtime.h"

namespace smith {

/// Both on the same random inputs, at two settings of the open sizes.
Result<Evidence> compareWholeModels(const Ref<Model> &before, const Ref<Model> &after,
                                    const Progress &progress);

/// The one with the larger batch runs once, and the other on its first samples and on its last.
Result<Evidence> compareSampleBySample(const Ref<Model> &before, const Ref<Model> &after,
                                       const Progress &progress);

/// Why the runtime, with its optimiser on, runs the old model and not the new one.
Result<std::optional<RunFailure>> newFailureWhenOptimized(const Ref<Model> &before,
                                                          const Ref<Model> &after,
                                                          const Progress &progress);

} // namespace smith
