// The value that a command on the selection is about.
#pragma once

#include "core/transform/framework/registry.h"

namespace smith {

/// A value with the graph that defines it.
struct ChosenValue
{
    GraphPath graph;
    std::string name;
};

/// The selected value, or the first output of the one selected node.
std::optional<ChosenValue> chosenValue(const Selected &selected);

} // namespace smith
