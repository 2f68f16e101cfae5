// Changes a model's standard opset, its IR version or both.
#pragma once

#include "core/transform/framework/edit_context.h"
#include "proto/edits.pb.h"

namespace smith {

/// Takes all weights off the inputs, which needs IR version 4.
Result<Report> unlistWeightInputs(GraphEditor &editor);

Result<Report> setVersion(GraphEditor &editor, const proto::SetVersion &edit, EditContext &context);

} // namespace smith
