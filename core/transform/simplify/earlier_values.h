// Finds a value that is already there, in a graph or around it, by a key for what it holds.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// Fill it in the order of `Rewriter::nodesInOrder`.
template <class Key>
class EarlierValues
{
public:
    explicit EarlierValues(const GraphIndex &index) : m_index(index) {}

    /// The one with this key that `graph` sees, if it is still there.
    ValueId find(GraphId graph, const Key &key) const
    {
        for (GraphId scope = graph; scope; scope = m_index.parentOf(scope)) {
            if (const auto found = m_values.find({scope, key});
                found != m_values.end() && m_index.kind(found->second) != ValueKind::Undefined)
                return found->second;
        }
        return {};
    }

    /// Returns the one that was there before, and otherwise keeps `value`.
    ValueId findOrAdd(ValueId value, Key key)
    {
        const ValueId earlier = find(m_index.graphOf(value), key);
        if (!earlier)
            m_values[{m_index.graphOf(value), std::move(key)}] = value;
        return earlier;
    }

private:
    const GraphIndex &m_index;
    absl::flat_hash_map<std::pair<GraphId, Key>, ValueId> m_values;
};

} // namespace smith
