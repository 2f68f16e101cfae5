// What is selected, in all views at once. It goes by ids, so it outlives edits and undo.
#pragma once

#include "core/model/record.h"

namespace smith {

struct Selection
{
    enum class Kind : std::uint8_t { Model, Nodes, Value, Graph, Values };

    Kind kind = Kind::Model;
    std::vector<RecordId> nodes;
    RecordId graph = 0; // a subgraph or a function's body; for a value, the graph that has it
    std::string value;
    std::string groupName;           // that the nodes were chosen by; no part of what is selected
    std::vector<std::string> values; // several of one graph

    static Selection ofNodes(std::vector<RecordId> ids, std::string group = {})
    {
        return ids.empty() ? Selection()
                           : Selection{Kind::Nodes, std::move(ids), 0, {}, std::move(group)};
    }
    static Selection ofValue(RecordId graphId, std::string name)
    {
        return {Kind::Value, {}, graphId, std::move(name)};
    }
    static Selection ofValues(RecordId graphId, std::vector<std::string> names)
    {
        return names.size() == 1
                   ? ofValue(graphId, names.front())
                   : Selection{.kind = Kind::Values, .graph = graphId, .values = std::move(names)};
    }
    static Selection ofGraph(RecordId graphId) { return {Kind::Graph, {}, graphId, {}}; }

    bool operator==(const Selection &other) const
    {
        return std::tie(kind, nodes, graph, value, values) ==
               std::tie(other.kind, other.nodes, other.graph, other.value, other.values);
    }
};

} // namespace smith
