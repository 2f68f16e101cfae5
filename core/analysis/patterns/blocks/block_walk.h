// What the recognisers of blocks are written with.
#pragma once

#include "core/analysis/patterns/block.h"
#include "core/analysis/patterns/matcher.h"

namespace smith {

/// A walk from node to node, which keeps those that it passes. Copy it to try a way.
class BlockWalk
{
public:
    BlockWalk(const GraphIndex &graphIndex, NodeId start)
        : index(&graphIndex), m_graph(graphIndex.graphOf(start))
    {}

    const GraphIndex *index;
    Block block;

    bool is(NodeId node, OpKey op) const
    {
        return node && index->graphOf(node) == m_graph && index->node(node).is(op) &&
               index->output(node);
    }
    /// Keeps the node, and returns it. False stays false.
    NodeId keep(NodeId node);
    void name(std::string_view part, NodeId node, std::size_t slot)
    {
        block.parts.push_back({part, {node, static_cast<std::uint32_t>(slot)}});
    }

    /// What the value is made from by casts between floats and by Identity. Nothing is kept.
    ValueId beforeCasts(ValueId value) const;
    /// The node with this operator that makes the value, or false. It and the casts are kept.
    NodeId back(ValueId value, OpKey op);
    /// Steps forward to the only node that reads the value's elements, and gives the slot at which
    /// it reads them.
    NodeSlot forward(ValueId value, OpKey op);
    /// The one that reads its elements, and not only its shape. False if there are more.
    NodeSlot soleReader(ValueId value) const;

    bool holds(NodeId node, std::size_t slot, double number) const
    {
        return scalarOf(*index, index->input(node, slot)) == number;
    }
    bool isWeight(ValueId value) const
    {
        return value && index->constancy(value) != Constancy::Varying;
    }

    /// Nothing if a value within it is needed elsewhere.
    std::optional<Block> finish(BlockKind kind, ValueId output);

private:
    bool passesOn(NodeId node) const;

    GraphId m_graph;
};

/// Each starts from one operator of its block.
using Recognizer = std::optional<Block>(const GraphIndex &index, NodeId anchor);
Recognizer normAtVariance, ropeAtNeg, attentionAtSoftmax, linearAtMatMul;
std::optional<Block> activationAt(const GraphIndex &index, Matcher &matcher, NodeId anchor);

} // namespace smith
