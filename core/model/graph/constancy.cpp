// The part of GraphIndex that decides what is constant.
#include "core/model/graph/graph_index.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

// A Dropout draws numbers only in training mode, which was the default before opset 7.
bool mayBeTraining(const GraphIndex &index, NodeId dropout)
{
    if (index.opset(index.graphOf(dropout)).value_or(7) < 7)
        return attributeAs<std::int64_t>(index.node(dropout), "is_test").value_or(0) == 0;
    const ValueId mode = index.input(dropout, 2);
    if (!mode)
        return false;
    const Ref<Tensor> tensor = index.isFeedable(mode) ? nullptr : index.denseTensor(mode);
    const auto values = tensor ? readTensorValues(*tensor) : Failure(Error{});
    return !values || values->elements != std::vector<ElementBits>{0};
}

} // namespace

Constancy GraphIndex::constancy(ValueId value) const
{
    if (!value)
        return Constancy::Constant;
    if (const NodeId node = producer(value))
        return constancyOfNode(node);
    if (!isWeight(value))
        return Constancy::Varying;
    return isFeedable(value) || isUsedInTraining(value) ? Constancy::Presumed : Constancy::Constant;
}

// A depth-first search without recursion, since a chain can be as long as the model.
Constancy GraphIndex::constancyOfNode(NodeId node) const
{
    struct Visit
    {
        NodeId node;
        ValueIds reads;
        std::size_t next = 0;
        Constancy level = Constancy::Constant;
    };
    std::vector<Visit> stack;
    const auto enter = [&](NodeId entered) {
        if (m_tables[entered].constancy)
            return false;
        m_tables[entered].constancy =
            Constancy::Varying; // which is right if a cycle leads back here
        stack.push_back({entered, reads(entered)});
        return true;
    };
    for (enter(node); !stack.empty();) {
        Visit &visit = stack.back();
        if (visit.level != Constancy::Varying && visit.next < visit.reads.size()) {
            const ValueId read = visit.reads[visit.next];
            if (!producer(read) || !enter(producer(read))) {
                visit.level = std::max(visit.level, constancy(read));
                ++visit.next;
            }
            continue;
        }
        if (visit.level != Constancy::Varying)
            m_tables[visit.node].constancy = std::max(visit.level, constancyOfOperator(visit.node));
        stack.pop_back();
    }
    return m_tables[node].constancy.value_or(Constancy::Varying);
}

// For a node that calls no function, and without its subgraphs.
Constancy GraphIndex::constancyOfPrimitive(NodeId node) const
{
    const Node &record = this->node(node);
    const OperatorFacts &facts = factsOf(record.key());
    if (facts.has(Trait::Random) && (!record.is("Dropout") || mayBeTraining(*this, node)))
        return Constancy::Varying;
    // An unknown operator that reads nothing can only be a source of some kind.
    if (!facts.isKnown())
        return record.inputCount() == 0 ? Constancy::Varying : Constancy::Presumed;
    return Constancy::Constant;
}

Constancy GraphIndex::constancyOfOperator(NodeId node) const
{
    Constancy level = Constancy::Constant;
    if (const auto function = calledFunction(node)) {
        findFunctionConstancy();
        level = m_tables.functionConstancy[*function];
    } else {
        level = constancyOfPrimitive(node);
    }
    // Each call of the function around it may give such an attribute another value.
    if (this->node(node).refersToCaller())
        level = std::max(level, Constancy::Presumed);
    for (const GraphId inner : subgraphs(node)) {
        for (const NodeId innerNode : nodes(inner))
            level = std::max(level, constancyOfOperator(innerNode));
    }
    return level;
}

// Levels spread from callees to callers, so neither long chains of calls nor recursion matter.
void GraphIndex::findFunctionConstancy() const
{
    std::vector<Constancy> &levels = m_tables.functionConstancy;
    const std::size_t count = model().functions.size();
    if (levels.size() == count)
        return;
    levels.assign(count, Constancy::Constant);
    std::vector<std::vector<std::size_t>> callers(count);
    for (std::size_t function = 0; function < count; ++function) {
        std::vector<NodeId> body;
        appendWithSubgraphs(bodyOf(function), body);
        for (const NodeId node : body) {
            if (const auto callee = calledFunction(node))
                callers[*callee].push_back(function);
            else
                levels[function] = std::max(levels[function], constancyOfPrimitive(node));
        }
    }
    std::vector pending(std::from_range, std::views::iota(0UZ, count));
    while (!pending.empty()) {
        const std::size_t callee = pending.back();
        pending.pop_back();
        for (const std::size_t caller : callers[callee]) {
            if (levels[caller] < levels[callee]) {
                levels[caller] = levels[callee];
                pending.push_back(caller);
            }
        }
    }
}

} // namespace smith
