// Which nodes of a graph depend on which.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

struct TopologicalOrder
{
    /// All the graph's nodes, producers first, and as near to the file's order as can be.
    std::vector<NodeId> nodes;
    /// How many come before the first that is in a cycle or depends on one.
    std::size_t acyclicCount = 0;
    bool isFileOrder = false;

    bool hasCycle() const { return acyclicCount < nodes.size(); }
};

/// What a subgraph captures counts as read by the node that holds it.
TopologicalOrder topologicalOrder(const GraphIndex &index, GraphId graph);

/// Some values, and all that they depend on within their own graphs.
class Upstream
{
public:
    explicit Upstream(const GraphIndex &index) : m_index(index) {}

    void add(ValueId value);
    bool contains(ValueId value) const { return m_values[value]; }
    bool contains(NodeId node) const { return m_nodes[node]; }

private:
    const GraphIndex &m_index;
    IdMap<ValueId, bool> m_values;
    IdMap<NodeId, bool> m_nodes;
};

} // namespace smith
