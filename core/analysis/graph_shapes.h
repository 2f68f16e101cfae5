// The shapes of values, to compute with.
#pragma once

#include "core/analysis/analysis.h"

namespace smith {

/// Nothing if the rank is not known.
std::optional<SizeProducts> sizesOf(const Analysis &analysis, const GraphIndex &index,
                                    ValueId value);

} // namespace smith
