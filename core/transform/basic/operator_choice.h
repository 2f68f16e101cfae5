// Gives a node the operator that a user typed.
#pragma once

#include "core/model/graph/graph_editor.h"

namespace smith {

struct OperatorName
{
    std::string domain;
    std::string name;

    OpKey key() const { return {domain, name}; }
};

/// For a name such as `relu` or `com.microsoft.Gelu`. Fails, naming the nearest, for a standard
/// operator that the graph's opset lacks.
Result<OperatorName> findOperator(const GraphIndex &index, GraphId graph, std::string_view typed);

/// Names the outputs that the node's operator requires and the node lacks.
void addRequiredOutputs(GraphEditor &editor, NodeId node);

} // namespace smith
