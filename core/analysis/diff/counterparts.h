#pragma once

#include "core/analysis/diff/diff.h"
#include "core/analysis/diff/matching.h"

namespace smith {

/// Notes which values of two matched main graphs stand for each other, so that their results can
/// be compared.
void keepCounterparts(ModelDiff &diff, const DiffGraph &before, const DiffGraph &after,
                      const Interfaces &interfaces);

} // namespace smith
