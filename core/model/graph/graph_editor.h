// The one way to change a graph: a transaction over a snapshot. An editor is an index that follows
// its own changes, so whatever reads an index can read an edit in progress. Each change takes time
// for the nodes that it touches, and records that nothing touched are shared with the snapshot.
#pragma once

#include "core/model/graph/change_set.h"
#include "core/model/graph/fresh_names.h"
#include "core/model/graph/graph_index.h"
#include "core/model/graph/topological_order.h"

#include <set>

namespace smith {

/// Where a new node goes.
struct Place
{
    GraphId graph;
    NodeId anchor; // false for the graph's end or, with `isAfter`, its start
    bool isAfter = false;
};

/// A node with one output. An editor can give it more.
struct NewNode
{
    OpKey op;
    ValueIds inputs;
    std::string outputStem;
    std::vector<Ref<Attribute>> attributes;
    std::string nameStem; // empty for no name
};

struct Committed
{
    Ref<Model> model; // the very snapshot that was edited, if nothing changed
    ChangeSet changes;
};

class GraphEditor : public GraphIndex
{
public:
    explicit GraphEditor(const Ref<Model> &snapshot);

    const Ref<Model> &snapshot() const { return m_snapshot; }

    // Nodes.

    Place before(NodeId node) const { return {graphOf(node), node}; }
    Place after(NodeId node) const { return {graphOf(node), node, true}; }
    /// After its producer, or at the start of its graph.
    Place after(ValueId value) const { return {graphOf(value), producer(value), true}; }

    /// Imports the operator's domain if need be.
    NodeId create(Place place, NewNode node);
    /// For a finished record with an id of its own, whose names are resolved where it goes.
    NodeId insert(Place place, const Node &record);
    /// Changes anything about a node but its id. Names are resolved anew, and the order of the
    /// nodes is left alone.
    void update(NodeId node, const std::function<void(Node &)> &change);
    /// A false value omits the input.
    void setInput(NodeId node, std::size_t slot, ValueId value);
    ValueId addOutput(NodeId node, const std::string &stem);
    /// Erases the node with its subgraphs. What still reads its outputs is left reading undefined
    /// values; if that is the training information, the commit fails.
    void erase(NodeId node);
    bool isErased(NodeId node) const { return m_tables[node].isErased; }
    /// The commit writes the nodes in the order that this returns, unless that has a cycle.
    TopologicalOrder sortTopologically(GraphId graph);

    // Values.

    /// Graph outputs keep their names: see `moveOutput`. `except` goes on reading `from`.
    void replaceAllUses(ValueId from, ValueId to, NodeId except = {});
    /// The graph output that a node's output `from` is becomes `to`. The two trade names if
    /// `canTakeName`, and otherwise an Identity of `to` takes the name.
    void moveOutput(ValueId from, ValueId to);
    bool canTakeName(ValueId value, ValueId output) const;
    /// Everywhere, also in annotations and training information. The name must be free.
    void rename(ValueId value, std::string_view name);

    // Constants.
    /// Functions have none. Before IR 4 an initializer has to be an input too, which would change
    /// a subgraph's signature.
    bool canHaveInitializers(GraphId graph) const;

    /// An initializer where the graph can have one, and otherwise a Constant node at `place`.
    ValueId constant(Place place, const std::string &stem, const AnyTensor &tensor);
    /// Adds a constant, but all who ask this editor for equal small tensors in one graph get one
    /// value.
    ValueId sharedConstant(Place place, const std::string &stem, const Ref<Tensor> &tensor);
    /// Makes a constant of a value that has lost its definition, so that its readers stay as they
    /// are. A graph's output becomes a Constant node.
    void defineConstant(Place place, ValueId value, const Ref<Tensor> &tensor);
    /// Gives a weight or a Constant other elements, for all that read it.
    void setTensor(ValueId value, const AnyTensor &tensor);
    /// Gives one input other elements: in place if it is a stored tensor that nothing else reads,
    /// and otherwise in a new constant. Returns the value that it then reads.
    ValueId setConstantInput(NodeId node, std::size_t slot, const std::string &stem,
                             const Ref<Tensor> &tensor);
    /// A weight that is listed as an input is taken off that list too.
    void eraseWeight(ValueId weight);
    /// Erases the constants that have lost their last use, and those that only they were made from.
    /// `commit` does this too. Returns how many nodes and weights went.
    std::size_t sweepDeadConstants();
    /// Spares the value that sweep.
    void keep(ValueId value) { m_kept.insert(value); }

    // Declarations and the header.

    /// Replaces a graph's inputs or outputs. An undefined value that is listed becomes an input.
    void setInterface(GraphId graph, Role role, const std::vector<Ref<ValueInfo>> &infos);
    void addToInterface(GraphId graph, Role role, const Ref<ValueInfo> &info);
    /// Lists the value in its graph's `value_info`, without a type so far.
    void declare(ValueId value);
    /// Changes each type that is declared for the value, or for any value.
    void retype(ValueId value, const std::function<void(onnx::TypeProto &)> &change);
    void retypeAll(const std::function<void(onnx::TypeProto &)> &change);
    /// Has what is declared of computed values corrected by inference, though no edit changes them.
    void reviewDeclarations();

    onnx::ModelProto &header();
    onnx::FunctionProto &functionHeader(std::size_t function);
    /// Makes sure that the model, and the function that the graph is in, import the domain.
    void importDomain(GraphId graph, std::string_view domain,
                      std::optional<std::int64_t> version = {});
    /// In the model and in all functions that import the domain.
    void setImportedVersion(std::string_view domain, std::int64_t version);
    void addFunctions(std::span<const Ref<Function>> functions);
    /// The other functions keep their positions until the commit.
    void eraseFunction(std::size_t function);

    std::string freshValueName(const std::string &stem) { return m_valueNames.claim(stem); }
    std::string freshNodeName(GraphId graph, const std::string &stem);
    RecordId newId() { return m_model->newId(); }

    /// Sweeps dead constants, drops what is declared of values that are gone, keeps sorted graphs
    /// sorted, and builds each changed list once. Fails if the changes made a cycle, or made a
    /// subgraph read a value that it hides. The editor is of no use afterwards.
    Result<Committed> commit();

    /// If set, each commit ends by holding the editor's tables to a fresh index. Tests set it.
    static inline bool verifiesCommits = false;

private:
    friend class Commit;

    GraphEditor(const Ref<Model> &snapshot, std::shared_ptr<Model> copy);

    Node &draftOf(NodeId node);
    void relink(NodeSlot input, ValueId value);
    void redirect(NodeSlot input, ValueId value);
    void relinkOutputs(NodeId node);
    void relinkSubgraphs(NodeId node);
    void eraseGraph(GraphId graph);
    void undefine(ValueId value);
    void writeName(ValueId value, std::string_view name);
    bool isDefinedBelow(GraphId graph, std::string_view name) const;
    bool isNeeded(ValueId value);
    ValueId addInitializer(GraphId graph, std::string_view name, const Ref<Tensor> &tensor);
    void replaceTensor(ValueId value, const AnyTensor &tensor);
    void fitDeclarations(ValueId value);
    void dropDeclarations(ValueId value, Role role);
    void redeclare(Declaration declaration, const std::function<void(ValueInfo &)> &change);
    void retypeDeclaration(ValueId value, Declaration declaration,
                           const std::function<void(onnx::TypeProto &)> &change);
    void noteOperator(NodeId node);

    const Ref<Model> m_snapshot;
    const std::shared_ptr<Model>
        m_model; // a copy of the snapshot, which takes changes of the header
    FreshNames m_valueNames;
    std::map<GraphId, FreshNames> m_nodeNames;

    absl::flat_hash_map<NodeId, std::shared_ptr<Node>> m_drafts;
    absl::flat_hash_set<NodeId> m_modified;
    std::vector<NodeId> m_erased;
    std::vector<NodeSlot> m_newReads;
    std::vector<ValueId> m_released;
    std::vector<ValueId> m_undefined;
    absl::flat_hash_set<ValueId> m_kept;
    /// By graph and content; with the record, which tells whether the value still holds it.
    absl::flat_hash_map<std::pair<GraphId, std::string>, std::pair<ValueId, Ref<Tensor>>>
        m_sharedConstants;
    std::vector<ValueId> m_changedValues;
    std::map<std::pair<GraphId, std::string_view>, ValueId> m_formerNames;
    std::set<GraphId> m_graphsToSort;
    std::optional<NameSet> m_annotationParameters;
    mutable std::map<GraphId, NameSet> m_namesBelow;
    bool m_hasInterfaceChanged = false;
    bool m_isHeaderTouched = false;
};

} // namespace smith
