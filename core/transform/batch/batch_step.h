// One node, as the rules that follow the batch see it.
#pragma once

#include "core/analysis/graph_shapes.h"
#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/tensor/attributes.h"
#include "core/transform/batch/batch_plan.h"

namespace smith {

/// An element of a value that holds sizes.
struct SizeElement
{
    enum class Link : std::uint8_t { None, Proportional, Other }; // to the batch size

    Link link = Link::None;
    std::optional<std::int64_t> constant;
};

struct BatchState
{
    enum class Kind : std::uint8_t { Free, Carried, Sizes, Lost };

    Kind kind = Kind::Free;
    /// A carried batch runs along this axis, whose positions are `outer` × batch × the rest.
    std::size_t axis = 0;
    SizeProduct outer = 1;
    NodeId mergedBy; // the last node that gave it an axis to share
    std::vector<SizeElement> sizes;

    bool isCarried() const { return kind == Kind::Carried; }
    bool dependsOnBatch() const;
};

/// What is known so far, of the whole graph.
struct BatchTrace
{
    BatchTrace(const GraphIndex &indexed, const Analysis &analyzed, const BatchChange &requested);

    std::optional<SizeProducts> sizesOf(ValueId value) const
    {
        return smith::sizesOf(analysis, index, value);
    }
    /// A reference that is good until the next state is set.
    const BatchState &stateOf(ValueId value) const { return states[value]; }

    const GraphIndex &index;
    const Analysis &analysis;
    const BatchChange &change;
    std::int64_t opset;

    IdMap<ValueId, bool> wasRead;
    IdMap<ValueId, BatchState> states;
    BatchPlan plan;
};

class BatchStep
{
public:
    BatchStep(BatchTrace &whole, NodeId visited)
        : trace(whole), id(visited), node(whole.index.node(visited))
    {}

    BatchTrace &trace;
    const NodeId id;
    const Node &node;

    ValueId input(std::size_t slot) const { return trace.index.input(id, slot); }
    const BatchState &state(std::size_t slot) const { return trace.stateOf(input(slot)); }
    /// These accessors count an input's default, as inference does. The rewriter never bakes one
    /// in.
    bool isConstant(std::size_t slot) const
    {
        return trace.index.constancy(input(slot)) != Constancy::Varying;
    }
    std::optional<Dims> constantIntegers(std::size_t slot) const
    {
        return smith::constantIntegers(trace.index, input(slot), Defaults::Count);
    }
    /// Each is empty if the rank is not known.
    SizeProducts extents(std::size_t slot) const
    {
        return trace.sizesOf(input(slot)).value_or(SizeProducts());
    }
    SizeProducts result() const
    {
        return trace.sizesOf(trace.index.output(id)).value_or(SizeProducts());
    }
    std::int64_t oldSize() const { return trace.change.oldSize; }
    /// Whether a size is the new batch size already, from an input that has it.
    bool isNewSize(const SizeProduct &size) const;
    /// Whether an input's axis has the new batch size. A constant has it only by chance.
    bool hasNewBatch(std::size_t slot, std::size_t axis) const;

    std::int64_t number(std::string_view attribute, std::int64_t fallback) const;
    /// From the attribute or, in later opsets, the input. Empty if absent; nothing if not constant.
    std::optional<Dims> integers(std::string_view attribute, std::size_t slot) const
    {
        return listParameter(trace.index, id, attribute, slot, Defaults::Count, Dims());
    }

    /// The integers of a list that may be computed from other sizes, as far as it has numbers.
    std::vector<std::optional<std::int64_t>> knownIntegers(std::string_view attribute,
                                                           std::size_t slot) const;

    /// Each of these settles all the outputs.
    void give(BatchState output); // by value, since it may be in the map that is about to grow
    void carry(BatchState from, std::size_t axis);
    void block(std::string reason);
    void lose();

    void rewrite(BatchRewrite::Kind kind, std::size_t slot, BatchSizes sizes);
    /// Makes an input that is the same for all samples as large as the batch. Fails if it differs
    /// between the old samples.
    bool spread(std::size_t slot, std::size_t axis);
    /// Gives an input the new batch by rewriting the Expand or ConstantOfShape that makes it.
    bool rewriteMaker(std::size_t slot, std::size_t axis);
};

/// A negative axis counts from the end.
inline std::size_t axisIn(std::int64_t axis, std::size_t rank)
{
    return static_cast<std::size_t>(axis < 0 ? axis + static_cast<std::int64_t>(rank) : axis);
}

using BatchRule = void (*)(BatchStep &);

/// For a node that reads a carried batch. Null for an operator that has none.
BatchRule dataRuleFor(OpKey op);
/// For the operators that take sizes: Reshape, Expand, Resize, ConstantOfShape and Flatten.
BatchRule shapingRuleFor(OpKey op);
/// For a node that computes with sizes.
void followSizes(BatchStep &step);

} // namespace smith
