// How large the values of a model get.
#pragma once

#include "core/analysis/analysis.h"
#include "core/runtime/runtime.h"

namespace smith {

/// The largest magnitude of a value, by its graph and its name.
using Magnitudes = absl::flat_hash_map<std::pair<RecordId, std::string>, double>;

/// Adds the largest magnitude of each stored float tensor, reading on all cores.
Result<> addWeightMagnitudes(const Model &model, Magnitudes &magnitudes, const Progress &progress);

/// Runs the model, and raises the magnitudes to those of its inputs and of what its nodes compute.
/// Nodes that only move data are left out. The outcome has the model's own outputs.
Result<std::vector<RunOutcome>> runForMagnitudes(const Analysis &analysis,
                                                 std::span<const NamedValues> samples,
                                                 Magnitudes &magnitudes, const Progress &progress);

} // namespace smith
