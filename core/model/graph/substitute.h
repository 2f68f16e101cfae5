// Puts the body of a function in the place of some nodes, as inlining, expanding, fusing and rules
// do.
#pragma once

#include "core/model/graph/dead_code.h"
#include "core/model/graph/graph_editor.h"

namespace smith {

struct Substitution
{
    const Function &function;
    /// The last of the nodes that go. The new ones take its place, and are named after it.
    NodeId anchor;
    /// By the function's inputs and outputs; false for one that is omitted.
    ValueIds inputs;
    ValueIds outputs;
    /// What the function's references stand for, besides its defaults.
    std::vector<Ref<Attribute>> attributes;
    /// True for a branch of the anchor. Its nodes and values then keep their names where those are
    /// free, and its references to attributes stay.
    bool isBranch = false;
    /// Limits which nodes go once nothing reads them.
    NodeTest mayErase;
};

/// Copies of the function's nodes make the outputs from now on, so that all readers stay as they
/// are. What made them goes, as far as nothing else reads it. Fails if the function reads a name
/// that it does not define, or if an operator means something else at the editor's opset.
Result<> substitute(GraphEditor &editor, const Substitution &substitution);

} // namespace smith
