// Asks ONNX Runtime, instead of imitating it: each distinct node is loaded and run by itself.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/inference/request.h"
#include "core/analysis/trials/trial_cache.h"
#include "core/analysis/trials/trial_runner.h"

namespace smith {

/// Adds what it finds to the analysis. Where the runtime gives another shape than inference did, it
/// adds to `overrides`, and the analysis has to be made anew. Fails if the runner does.
Result<> tryNodes(const GraphIndex &index, Analysis &analysis, TrialRunner &runner,
                  TrialCache &cache, ShapeOverrides &overrides);

} // namespace smith
