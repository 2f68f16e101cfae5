// What is drawn of one graph, before it has sizes or places: cards, the values between them, and
// the groups that can fold.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/patterns/block.h"
#include "core/model/graph/module_tree.h"
#include "core/picture/layout/layered.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <unordered_map>
#include <unordered_set>

namespace smith {

struct Diagram
{
    /// Most are short, and there are several for each node.
    using Indices = absl::InlinedVector<Index, 4>;

    struct Card
    {
        enum class Kind : std::uint8_t {
            Node,
            Input,
            Output,
            Outer, // a value from an enclosing graph, or from outside the part that is shown
        };

        Kind kind = Kind::Node;
        const Node *node = nullptr;
        std::size_t position = 0; // of the node in its graph
        Indices inputs;           // values by slot, then those that its subgraphs capture
        Indices outputs;
        Index group = 0;
        Index ownValue = noIndex; // what an input's or output's card stands for
    };

    struct Value
    {
        std::string_view name;
        Index producer = noIndex; // none for a constant, which is written on its readers' cards
        Ref<Tensor> constant;
        ValueSlot slot;
        RecordId graph = 0;                           // that defines it
        absl::InlinedVector<RecordId, 2> foldedNodes; // that make the constant
        Indices readers;
        bool isStored = true;  // unlike what a ConstantOfShape fills
        bool isSizes = false;  // shape arithmetic, not data
        bool isHidden = false; // nodes without a card compute it
        int quantizedType =
            0; // in which it is stored, or that nodes without a card take it through
    };

    struct Member
    {
        bool isGroup = false;
        Index index = 0;
    };

    struct Group
    {
        enum class Kind : std::uint8_t {
            Module,
            Run,   // of equal layers
            Stage, // of one resolution, where there are no modules
            Section,
            Unit, // a convolution with its bias, norm and activation
            Sizes,
            Block,
            Moves,
        };

        Kind kind = Kind::Module;
        std::string name;
        std::vector<Member> members; // producers before readers
        Index parent = 0;
        /// The group's cards, with those of the groups below, are the indices from `first` to
        /// before `end`.
        Index first = 0;
        Index end = 0;
        std::size_t key = 0; // the same in the diagram of the next snapshot
        Index nodeCount = 0; // of those cards, the ones that are nodes
        /// What a section or a stage holds, or the module that a block is all of.
        std::string note;
        BlockKind block = BlockKind::Linear;
        bool keepsFrame = false; // even around one thing, since it is a body or the user's own

        /// To the eye it is one card, so it stays folded when the modules around it are opened.
        bool isOneStep() const { return kind == Kind::Block || kind == Kind::Moves; }

        /// A section or a stage has only a number for a name.
        const std::string &title() const
        {
            return (kind == Kind::Section || kind == Kind::Stage) && !note.empty() ? note : name;
        }
    };

    Ref<Model> model; // which all of this points into
    GraphPath path;
    /// Producers before readers, except in a cycle; such a connection gets no wire.
    std::vector<Card> cards;
    std::vector<Value> values;
    std::vector<Group> groups; // 0 is the whole graph
    /// A constant's node maps to the card of its first reader.
    absl::flat_hash_map<RecordId, Index> cardOfNode;

    /// The diagram shows only some nodes, so its outputs need not be the model's.
    bool isExcerpt = false;
    /// If this leaves nodes out: the diagram that has them all, with the same values and groups.
    Ref<Diagram> whole;
    /// The nodes that have no card. Each maps to the card of a node that needs it.
    absl::flat_hash_set<RecordId> hiddenNodes;

    const Diagram &withAllNodes() const { return whole ? *whole : *this; }
    /// Includes the nodes that have no card.
    std::vector<RecordId> nodesOfGroup(Index group) const
    {
        const Diagram &all = withAllNodes();
        return all.nodesOf(all.groups[group].first, all.groups[group].end);
    }

    /// The first card of a member, and the one past its last.
    std::pair<Index, Index> cardsOf(Member member) const
    {
        return member.isGroup ? std::pair(groups[member.index].first, groups[member.index].end)
                              : std::pair(member.index, member.index + 1);
    }

    std::span<const Index> readersOf(Index value) const
    {
        if (value == noIndex)
            return {};
        return values[value].readers;
    }
    bool hasWire(Index value, Index reader) const
    {
        return value != noIndex && values[value].producer < reader;
    }
    void forEachCard(const Member &member, const auto &visit) const
    {
        if (!member.isGroup)
            visit(member.index);
        for (const Member &inner :
             member.isGroup ? groups[member.index].members : std::span<const Member>())
            forEachCard(inner, visit);
    }

    /// The cards that these nodes have to themselves, in order.
    std::vector<Index> cardsOfNodes(std::span<const RecordId> nodes) const;
    /// The innermost group that holds all of these cards, which are in order.
    Index groupAround(std::span<const Index> some) const;

    /// Includes the nodes of the constants that only these cards read.
    std::vector<RecordId> nodesOf(Index first, Index end) const;
};

/// Nodes that are to be drawn as one module.
struct NamedGroup
{
    std::string title;
    std::vector<RecordId> nodes;
};

/// If `only` is given, the diagram has just those nodes, between cards for the values that enter
/// and leave them.
Diagram buildDiagram(const Ref<Model> &model, const GraphPath &path,
                     const std::unordered_set<RecordId> *only = nullptr,
                     std::span<const NamedGroup> groups = {});

/// Takes an index of the model, for a caller that builds many diagrams.
Diagram buildDiagram(const Ref<Model> &model, const GraphIndex &index, GraphId graph,
                     const std::unordered_set<RecordId> *only = nullptr,
                     std::span<const NamedGroup> groups = {});

/// The diagram of the selected nodes alone, which have to be in one graph.
Result<Ref<Diagram>> diagramOfNodes(const Ref<Model> &model, std::span<const NodePath> nodes,
                                    std::span<const NamedGroup> groups = {});

/// False for the small constants that are only parameters.
bool isWeight(const Tensor &constant);

struct PlacedBlock
{
    BlockKind kind;
    std::vector<Index> cards;
};

/// Fills in the groups, and renumbers the cards to fit them.
void groupCards(Diagram &diagram, ModuleTree tree, std::span<const PlacedBlock> blocks,
                std::span<const NamedGroup> named);

} // namespace smith
