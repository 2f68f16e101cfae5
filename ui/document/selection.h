// What is selected, in all views at once. It goes by ids, so it outlives edits and undo.
#pragma once

#include "core/model/record.h"

namespace smith {

struct Selection
{
    enum class Kind : std::uint8_t { Model, Nodes, Value, Graph };

    Kind kind = Kind::Model;
    std::vector<RecordId> nodes;
    RecordId graph = 0; // a subgraph or a function's body; for a value, the graph that has it
    std::string value;

    static Selection ofNodes(std::vector<RecordId> ids)
    {
        return ids.empty() ? Selection() : Selection{Kind::Nodes, std::move(ids), 0, {}};
    }
    static Selection ofValue(RecordId graphId, std::string name)
    {
        return {Kind::Value, {}, graphId, std::move(name)};
    }
    static Selection ofGraph(RecordId graphId) { return {Kind::Graph, {}, graphId, {}}; }

    bool operator==(const Selection &) const = default;
};

} // namespace smith
