// The dialogs that insert a node, replace an operator and rewire an input.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

/// A value with the graph that defines it.
struct ChosenValue
{
    GraphPath graph;
    std::string name;
};

/// The selected value, or the first output of the one selected node.
std::optional<ChosenValue> chosenValue(const Selected &selected);

/// Each gives nothing if the selection does not suit it. The analysis may be null.
std::optional<EditRequest> insertRequest(const Selected &selected);
std::optional<EditRequest> replaceRequest(const Selected &selected);
std::optional<EditRequest> rewireRequest(const Selected &selected, const Ref<Analysis> &analysis);

} // namespace smith
