// The storage behind GraphIndex and GraphEditor, which nothing else should touch.
//
// It is filled on demand. The first questions about a graph are answered by scanning its lists,
// which takes microseconds, so that an edit of one node never pays for the others. Once the scans
// have cost about as much as entering the whole graph would, that is done, and every answer takes
// O(1).
#pragma once

#include "core/model/graph/ids.h"
#include "core/model/graph/list_draft.h"
#include "core/model/paths.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_set.h>

#include <array>
#include <deque>
#include <map>

namespace smith {

struct ValueEntry
{
    std::string_view name;
    GraphId graph;
    NodeId producer;
    std::uint32_t slot = 0; // among the producer's outputs, or the position in the graph's list
    ValueKind kind = ValueKind::Undefined;
    bool hasAllUses = false; // these two matter only until its graph is loaded
    bool hasAllDeclarations = false;
    absl::InlinedVector<NodeSlot, 2> uses;
    absl::InlinedVector<Declaration, 1> declarations;
};

struct NodeEntry
{
    struct Input
    {
        ValueId value;
        std::uint32_t use = 0; // its place among the value's uses, which makes unlinking O(1)
    };

    const Node *record = nullptr;
    GraphId graph;
    /// In the snapshot's list. A new node has that of the old one that it stands before.
    std::uint32_t position = 0;
    bool isLinked = false; // to its inputs
    bool isNew = false;
    bool isErased = false;
    std::optional<Constancy> constancy; // once it was asked for
    absl::InlinedVector<Input, 2> inputs;
    absl::InlinedVector<ValueId, 2> outputs;
    absl::InlinedVector<GraphId, 2> subgraphs;
};

struct GraphEntry
{
    Ref<Graph> record; // as it was before any change
    GraphPath path;
    NodeId owner;
    ListDraft<Tensor> initializers;
    ListDraft<SparseTensor> sparseInitializers;
    std::array<ListDraft<ValueInfo>, 3> declarations; // by role

    bool isNew = false; // it is in no snapshot, so it cannot be scanned and is loaded at once
    bool isLoaded = false;
    bool isErased = false;
    std::size_t scans = 0;
    absl::flat_hash_map<std::string_view, ValueId> valueByName;
    std::vector<ValueId> values;
    std::vector<NodeId> nodes;                             // by position, once it is loaded
    absl::flat_hash_map<std::size_t, NodeId> visitedNodes; // by position, until then
    std::map<std::size_t, std::vector<NodeId>> newNodes;   // by the position that they stand before

    auto &list(this auto &self, Role role) { return self.declarations[std::to_underlying(role)]; }
};

class GraphTables
{
public:
    explicit GraphTables(const Model &indexed) : model(indexed) {}

    const Model &model;
    /// Names refer into the model's records, unless an editor may change those meanwhile.
    bool copiesNames = false;

    /// Entries never move.
    GraphEntry &operator[](GraphId graph) { return m_graphs[graph.number]; }
    NodeEntry &operator[](NodeId node) { return m_nodes[node.number]; }
    ValueEntry &operator[](ValueId value) { return m_values[value.number]; }
    std::uint32_t graphCount() const { return static_cast<std::uint32_t>(m_graphs.size()); }

    /// The main graph, or a function's body.
    GraphId root(std::optional<std::size_t> function);
    GraphId parentOf(GraphId graph);
    NodeId nodeAt(GraphId graph, std::size_t position);
    /// In this graph alone. `near` is the position of a reader, just before which most values are
    /// made.
    ValueId findLocal(GraphId graph, std::string_view name, std::size_t near = 0);
    /// In this graph or around it.
    ValueId find(GraphId graph, std::string_view name, std::size_t near = 0);
    /// Looks a name up. One that nothing defines becomes an undefined value of the outermost graph.
    ValueId resolve(GraphId graph, std::string_view name, std::size_t near = 0);

    /// Enters all of the graph and of its subgraphs, in time proportional to their size.
    void load(GraphId graph);
    NodeEntry &withInputs(NodeId node);
    /// Finds the value's uses, and may stop once the value has `enough` uses.
    ValueEntry &withUses(ValueId value, std::size_t enough = SIZE_MAX);
    ValueEntry &withDeclarations(ValueId value);

    GraphId addGraph(Ref<Graph> record, GraphPath path, NodeId owner, bool isNew = false);
    NodeId addNode(const Node &record, GraphId graph, std::size_t position, bool isNew);
    /// The name must outlive the tables. Of two values with one name, readers get the first.
    ValueId define(GraphId graph, std::string_view name, ValueKind kind, std::size_t slot = 0,
                   NodeId producer = {});
    /// Replaces what the slot was linked to.
    void link(NodeSlot input, ValueId value);

    /// A copy that lives as long as the tables.
    std::string_view intern(std::string_view name) { return *m_names.emplace(name).first; }
    /// The name that a declaration has.
    std::string_view declaredName(Declaration declaration, const ValueInfo &info);

    /// Drops the constancy that was worked out for the node and for all that depends on it.
    void forgetConstancy(NodeId node);
    void forgetAllConstancy();
    /// The constancy of what each function does, whatever its inputs; empty until it is needed.
    std::vector<Constancy> functionConstancy;

private:
    std::string_view lasting(std::string_view name) { return copiesNames ? intern(name) : name; }
    bool mayScan(GraphId graph, std::size_t scans = 1);
    bool mayScanFor(const ValueEntry &value);
    ValueId scanFor(GraphId graph, std::string_view name, std::size_t near);
    void defineSources(GraphId graph);
    void attachDeclarations(GraphId graph);

    std::deque<GraphEntry> m_graphs;
    std::deque<NodeEntry> m_nodes;
    std::deque<ValueEntry> m_values;
    absl::flat_hash_map<std::optional<std::size_t>, GraphId> m_roots;
    absl::node_hash_set<std::string> m_names;
};

} // namespace smith
