// ONNX Runtime infers both branches of an If, with less knowledge of shapes than we have. So only
// it can tell whether a conflict in the branch that is not taken matters.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/trials/trial_runner.h"

namespace smith {

/// Makes problems of the analysis's dead conflicts: errors if the runtime refuses the model over
/// them, and otherwise warnings.
Result<> judgeDeadBranches(Analysis &analysis, TrialRunner &runner);

} // namespace smith
