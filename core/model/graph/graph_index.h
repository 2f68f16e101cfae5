// Who makes and who reads each value of a model, with names resolved by ONNX's scopes: a subgraph
// sees the values around it, and a function only its own. Everything that walks a graph reads this.
//
// Making an index costs nothing, and it fills itself as it is asked (see graph_tables.h). So it
// suits one node as well as all, in O(N) for any number of questions, but only one thread at a
// time.
#pragma once

#include "core/model/graph/graph_tables.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/scope.h"
#include "core/model/subject.h"
#include "core/model/tensor/tensor_place.h"

namespace smith {

using ValueIds = absl::InlinedVector<ValueId, 4>;

class GraphIndex
{
public:
    /// The model must outlive the index.
    explicit GraphIndex(const Model &model) : m_tables(model) {}
    GraphIndex(const GraphIndex &) = delete;
    GraphIndex &operator=(const GraphIndex &) = delete;

    /// In an editor, its header is current and its graphs are as they were.
    const Model &model() const { return m_tables.model; }

    // Graphs.

    GraphId mainGraph() const { return m_tables.root(std::nullopt); }
    GraphId bodyOf(std::size_t function) const { return m_tables.root(function); }
    GraphId graphAt(const GraphPath &path) const;
    std::optional<std::size_t> findFunction(OpKey op, std::string_view overload) const;
    /// The main graph, the functions' bodies, and then the subgraphs, each after the graph around
    /// it.
    std::vector<GraphId> graphs() const;
    /// A graph's record and path are as in the snapshot, whatever an editor has changed.
    const Graph &graph(GraphId id) const { return *m_tables[id].record; }
    const GraphPath &pathOf(GraphId graph) const { return m_tables[graph].path; }
    /// The node that holds a subgraph, and that node's graph.
    NodeId ownerOf(GraphId graph) const { return m_tables[graph].owner; }
    GraphId parentOf(GraphId graph) const { return m_tables.parentOf(graph); }
    /// Whether questions about the graph no longer cost a scan.
    bool isLoaded(GraphId graph) const { return m_tables[graph].isLoaded; }
    std::optional<std::int64_t> opset(GraphId graph, std::string_view domain = {}) const;

    /// In the file's order.
    std::vector<NodeId> nodes(GraphId graph) const;
    /// The graph's inputs, weights and node outputs, in no particular order.
    std::vector<ValueId> values(GraphId graph) const;
    /// Initializers, dense and then sparse, in the file's order.
    std::vector<ValueId> weights(GraphId graph) const;
    /// A graph's declarations of one role, and the values that they name.
    std::vector<Ref<ValueInfo>> declarations(GraphId graph, Role role) const;
    std::vector<ValueId> declaredValues(GraphId graph, Role role) const;

    // Nodes.

    NodeId nodeAt(GraphId graph, std::size_t position) const
    {
        return m_tables.nodeAt(graph, position);
    }
    NodeId nodeAt(const NodePath &path) const { return nodeAt(graphAt(path.graph), path.position); }
    /// The nodes of all graphs, each followed by the nodes of its subgraphs.
    std::vector<NodeId> allNodes() const;
    /// The nodes of a node's subgraphs, at any depth.
    std::vector<NodeId> nodesWithin(NodeId node) const;
    /// In an editor the reference is good until that node changes, and its subgraphs are as they
    /// were.
    const Node &node(NodeId id) const { return *m_tables[id].record; }
    GraphId graphOf(NodeId node) const { return m_tables[node].graph; }
    /// The node's position in the snapshot, whatever an editor has changed.
    std::size_t positionOf(NodeId node) const { return m_tables[node].position; }
    NodePath pathOf(NodeId node) const { return {pathOf(graphOf(node)), positionOf(node)}; }
    /// The node itself, or the one of `graph` in whose subgraphs it is.
    NodeId ancestorIn(GraphId graph, NodeId node) const;
    /// A query that finds it, for messages.
    std::string label(NodeId node) const;

    /// False where a slot is omitted or past the end.
    ValueId input(NodeId node, std::size_t slot) const;
    ValueId output(NodeId node, std::size_t slot = 0) const;
    ValueIds inputs(NodeId node) const;
    ValueIds outputs(NodeId node) const;
    /// What its subgraphs take from outside, each once, in the order in which they read it.
    ValueIds captures(NodeId node) const;
    /// The node's inputs that are present, and its captures.
    ValueIds reads(NodeId node) const;
    absl::InlinedVector<GraphId, 2> subgraphs(NodeId node) const
    {
        return m_tables[node].subgraphs;
    }

    /// Null for an unknown operator.
    Ref<OperatorSchema> schema(NodeId id) const { return schemaFor(graphOf(id), node(id)); }
    Ref<OperatorSchema> schemaFor(GraphId graph, const Node &record) const;
    std::optional<std::size_t> calledFunction(NodeId node) const;
    /// Whether it draws random numbers: by itself, in a subgraph, or in the function that it calls.
    bool isRandom(NodeId node) const { return constancyOfOperator(node) == Constancy::Varying; }

    // Values.

    /// What the name means in the graph; false if nothing defines it.
    ValueId find(GraphId graph, std::string_view name) const;
    /// The name lives as long as the model or, in an editor, as long as the editor.
    std::string_view name(ValueId value) const { return value ? m_tables[value].name : ""; }
    ValueKind kind(ValueId value) const
    {
        return value ? m_tables[value].kind : ValueKind::Undefined;
    }
    bool isWeight(ValueId value) const;
    GraphId graphOf(ValueId value) const { return m_tables[value].graph; }
    /// False unless a node computes it.
    NodeId producer(ValueId value) const { return value ? m_tables[value].producer : NodeId(); }
    /// The value's place among its producer's outputs, or in its graph's inputs or weights.
    std::size_t slotOf(ValueId value) const { return m_tables[value].slot; }
    Subject subjectOf(ValueId value) const;

    /// The slots that read it, in subgraphs too, in no particular order.
    std::vector<NodeSlot> uses(ValueId value) const;
    /// The first node in the file that reads the value. False if there is none.
    NodeId firstReader(ValueId value) const;
    /// Counts the slots and graph outputs that use the value. Counting may stop at `enough`.
    std::size_t useCount(ValueId value, std::size_t enough = SIZE_MAX) const;
    bool isUsed(ValueId value) const { return value && useCount(value, 1) > 0; }
    /// Whether the model's training information names it.
    bool isUsedInTraining(ValueId value) const;

    bool isDeclaredAs(ValueId value, Role role) const
    {
        return declaration(value, role) != nullptr;
    }
    /// The first in that role, or null.
    Ref<ValueInfo> declaration(ValueId value, Role role) const;
    /// What its own graph declares, or null.
    const onnx::TypeProto *declaredType(ValueId value) const;

    /// Whether a caller can give it: an input, even one with a default from IR 4 on.
    bool isFeedable(ValueId value) const;
    Constancy constancy(ValueId value) const;
    /// What an initializer or a Constant node holds, though it may be only a default.
    std::optional<AnyTensor> storedTensor(ValueId value) const;
    /// A stored constant's tensor if it is dense; otherwise null.
    Ref<Tensor> denseTensor(ValueId value) const;

protected:
    Constancy constancyOfNode(NodeId node) const;
    /// What the node contributes by itself, whatever it reads.
    Constancy constancyOfOperator(NodeId node) const;
    const Ref<ValueInfo> &recordOf(Declaration declaration) const;

    mutable GraphTables m_tables;
    mutable absl::flat_hash_map<std::pair<OpKey, std::string_view>, std::size_t> m_functions;

private:
    void appendWithSubgraphs(GraphId graph, std::vector<NodeId> &all) const;
    Constancy constancyOfPrimitive(NodeId node) const;
    void findFunctionConstancy() const;

    mutable std::optional<NameSet> m_trainingNames;
};

} // namespace smith
