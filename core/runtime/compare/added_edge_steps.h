// The preprocessing and postprocessing that the new model has and the old one lacks.
#pragma once

#include "core/analysis/diff/diff.h"

#include <set>

namespace smith {

struct AddedEdgeSteps
{
    std::set<std::string_view> preprocessedInputs;
    /// The diff's pairs of outputs, but an output that now goes through such steps is paired with
    /// the value that enters them.
    ModelDiff::NamePairs outputs;
};

AddedEdgeSteps addedEdgeSteps(const ModelDiff &diff);

} // namespace smith
