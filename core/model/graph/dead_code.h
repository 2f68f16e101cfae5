// Finds and erases what a model's outputs do not need.
#pragma once

#include "core/model/graph/graph_editor.h"

#include <functional>

namespace smith {

struct DeadCode
{
    std::size_t nodes = 0;
    std::size_t weights = 0;
    std::size_t functions = 0;

    bool isEmpty() const { return nodes + weights + functions == 0; }
};

using NodeTest = std::function<bool(NodeId)>;

/// Limits what may go. An empty test allows all.
struct Erasable
{
    NodeTest node;
    std::function<bool(ValueId)> weight;
    bool functions = true;
};

/// In every graph and function. Real inputs stay, and so does what training information names.
DeadCode eliminateDeadCode(GraphEditor &editor, const Erasable &erasable = {});

/// Erases the node if none of its outputs is read, and then in the same way what it read. Returns
/// the values that lost a reader and still have one.
ValueIds eraseIfUnread(GraphEditor &editor, NodeId node, const NodeTest &mayErase = {});

/// Returns how many went.
std::size_t eraseUncalledFunctions(GraphEditor &editor);

/// "3 nodes and 1 weight".
std::string describeDeadCode(const DeadCode &dead);

} // namespace smith
