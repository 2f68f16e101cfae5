// What the simplifier's passes work with: an editor, what is known of its values, and a worklist.
#pragma once

#include "core/analysis/known_values.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/tensor/attributes.h"

#include <deque>

namespace smith {

/// What lasts from one round of simplifying to the next.
struct RewriteScope
{
    /// If set, only these nodes change, and those that came later than `lastOldId`.
    std::optional<absl::flat_hash_set<RecordId>> selection;
    RecordId lastOldId = 0;
    absl::flat_hash_set<RecordId> leftAlone;
    /// What the nodes took at first, less what folded constants have added.
    std::uint64_t bytesForNodes = 0;
    bool foldsConstants = true;
    /// Nodes whose results turned out too large to store.
    absl::flat_hash_set<RecordId> tooLarge;
    /// Nodes that would be folded if they could be computed, with the cause.
    std::map<RecordId, std::string> uncomputable;
};

class Rewriter : public KnownValues
{
public:
    Rewriter(GraphEditor &editor, const Analysis &analysis, RewriteScope &scope,
             const Progress &progress);

    const GraphIndex &graph() const { return m_editor; }
    /// For what the methods below do not cover. The caller then has to `revisit` what it changed.
    GraphEditor &editor() { return m_editor; }
    RewriteScope &scope() { return m_scope; }
    const Progress &progress() const { return m_progress; }

    // What may change.
    /// False for a node that is erased, not selected or wrong, or whose meaning rests on a caller.
    bool mayChange(NodeId node) const
    {
        return node && !m_isFixed[node] && !m_editor.isErased(node);
    }
    /// Whether the node may change and is a standard operator in a form that the passes know: from
    /// opset 7 on.
    bool isPlain(NodeId node) const;
    bool is(NodeId node, OpKey op) const
    {
        return node && m_editor.node(node).is(op) && isPlain(node);
    }
    /// Whether it has to keep its name: it is an output, or a node that must not change reads it.
    bool isPinned(ValueId value) const;
    /// Whether an annotation names it, or a subgraph hides it.
    bool isSpokenFor(ValueId value) const { return m_spokenFor.contains(m_editor.name(value)); }
    /// The plain node of the reader's own graph that makes its input, if nothing else reads that.
    NodeId ownProducer(NodeId reader, std::size_t slot = 0) const;

    // Changes. Each erases what it leaves unread, and has the nodes around it visited again.
    /// False, with nothing done, if `from` is pinned and `to` cannot take its name.
    bool replace(ValueId from, ValueId to);
    /// The node keeps its name and its outputs, which have to mean the same afterwards.
    void become(NodeId node, OpKey op, const ValueIds &inputs,
                std::vector<Ref<Attribute>> attributes = {});
    void setInput(NodeId node, std::size_t slot, ValueId value);
    void setWeight(NodeId node, std::size_t slot, const std::string &stem,
                   const Ref<Tensor> &tensor);
    /// Without a value, it is removed.
    void setAttribute(NodeId node, const std::string &name,
                      const std::optional<AttributeValue> &value);
    /// Sets a list as an attribute or as an input, whichever the node's opset has.
    void setList(NodeId node, const std::string &name, std::size_t slot, const Numbers &numbers);
    /// `first` has been made to do the work of its one reader too, which goes and leaves it its
    /// output.
    void absorb(NodeId first, NodeId reader);
    /// Gives the output another name, and so a new id of which nothing is known. Its readers
    /// follow.
    ValueId renew(ValueId output, const std::string &suffix);
    /// Puts constants in the node's place, one for each output that is read.
    void store(NodeId node, std::span<const Ref<Tensor>> outputs);
    void erase(NodeId node);
    bool mayErase(NodeId node) const;
    /// Erases its producer if none of that one's outputs is read any more, and so on upwards.
    void release(ValueId value);

    ValueId constant(NodeId reader, const std::string &stem, const TensorValues &values);
    ValueId constantList(NodeId reader, const std::string &stem, const Numbers &numbers);
    /// A node with one output, named after `like`.
    ValueId create(Place place, NodeId like, OpKey op, const ValueIds &inputs,
                   std::vector<Ref<Attribute>> attributes = {});

    // The order of the work.
    /// Producers first, each followed by the nodes of its subgraphs.
    std::vector<NodeId> nodesInOrder() const;
    void enqueue(NodeId node);
    /// The node and its readers.
    void revisit(NodeId node);
    /// False if there is none left.
    NodeId nextToVisit();

private:
    IdMap<NodeId, bool> findFixedNodes(const Analysis &analysis) const;

    GraphEditor &m_editor;
    RewriteScope &m_scope;
    const Progress &m_progress;
    const NameSet m_spokenFor;
    const IdMap<NodeId, bool> m_isFixed;

    std::deque<NodeId> m_pending;
    IdMap<NodeId, bool> m_isPending;
};

/// About what it takes in a file, without the tensors that it holds.
std::uint64_t bytesOfNode(const Node &node);

TensorValues integerValues(Dims dims, const Numbers &numbers);

} // namespace smith
