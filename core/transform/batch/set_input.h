// Changes the types of a model's inputs, and follows a new batch size through the graph.
#pragma once

#include "core/model/tensor/dimensions.h"
#include "core/transform/framework/edit_context.h"
#include "proto/edits.pb.h"

namespace smith {

Result<Report> setInput(GraphEditor &editor, const proto::SetInput &edit, EditContext &context);
Result<Report> setBatch(GraphEditor &editor, const proto::SetBatch &edit, EditContext &context);

/// For an edit of an input's type, which its default would contradict.
Result<> refuseDefaultedInput(const GraphIndex &index, ValueId value);

} // namespace smith
