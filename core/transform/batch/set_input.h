// Changes the types of a model's inputs, and follows a new batch size through the graph.
#pragma once

#include "core/model/tensor/dimensions.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

/// For an edit of an input's type, which its default would contradict.
Result<> refuseDefaultedInput(const GraphIndex &index, ValueId value);

} // namespace smith
