// Makes an edit of what is selected, for the menu items that need no dialog.
#pragma once

#include "core/transform/catalog/catalog.h"

namespace smith {

using SelectionEdit = Result<Edit>(const Selected &selected);

SelectionEdit endHere, startHere, keepOnly, bypassSelected, deleteSelected, addAsOutput,
    unlistSelected, moveUp, moveDown, declareSelected, declareAll, makeSelectedConstant;

Edit makeConstantEdit(const Model &model, const GraphPath &graph, std::string_view name);

/// Whether the value is one of the main graph's inputs or outputs.
bool isInputOrOutput(const Model &model, const Subject &value);

} // namespace smith
