// Changes a model's standard opset, its IR version or both.
#pragma once

#include "core/transform/framework/edit.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

/// Takes all weights off the inputs, which needs IR version 4.
Result<Report> unlistWeightInputs(GraphEditor &editor);

Edit opsetEdit(std::int64_t opset, std::string_view domain = {});
Edit irVersionEdit(std::int64_t version);

} // namespace smith
