// Stores a value that is the same in every run.
#pragma once

#include "core/transform/framework/edit.h"
#include "core/transform/framework/node_selection.h"

namespace smith {

Edit makeConstantEdit(const Model &model, const GraphPath &graph, std::string_view name);

} // namespace smith
