// Finds and erases what a model's outputs do not need.
#pragma once

#include "core/model/graph/graph_editor.h"

namespace smith {

struct DeadCode
{
    std::size_t nodes = 0;
    std::size_t weights = 0;
    std::size_t functions = 0;

    bool isEmpty() const { return nodes + weights + functions == 0; }
};

/// In every graph and function. Real inputs stay, and so does what training information names.
DeadCode eliminateDeadCode(GraphEditor &editor);

/// Returns how many went.
std::size_t eraseUncalledFunctions(GraphEditor &editor);

/// "3 nodes and 1 weight".
std::string describeDeadCode(const DeadCode &dead);

} // namespace smith
