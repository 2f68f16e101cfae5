#include "core/picture/diagram/diagram.h"

#include "core/model/graph/topological_order.h"
#include "core/model/summary.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

using CardKind = Diagram::Card::Kind;

// Stands for a tensor that has a shape but no elements to show.
Ref<Tensor> shapeOnly(int elementType, const auto &dims)
{
    auto tensor = std::make_shared<Tensor>();
    tensor->mutableProto().set_data_type(elementType);
    for (const auto size : dims)
        tensor->mutableProto().add_dims(static_cast<std::int64_t>(size));
    return tensor;
}

Ref<Tensor> tensorToShow(const std::optional<AnyTensor> &value)
{
    if (const auto *sparse = value ? std::get_if<Ref<SparseTensor>>(&*value) : nullptr)
        return shapeOnly((*sparse)->values ? (*sparse)->values->proto().data_type() : 0,
                         (*sparse)->proto().dims());
    return value ? std::get<Ref<Tensor>>(*value) : nullptr;
}

class DiagramBuilder
{
public:
    DiagramBuilder(Diagram &diagram, const GraphIndex &index,
                   const std::unordered_set<RecordId> *only)
        : m_diagram(diagram), m_index(index), m_graph(index.graphAt(diagram.path)), m_only(only)
    {}

    void build()
    {
        const std::vector<NodeId> nodes = topologicalOrder(m_index, m_graph).nodes;
        const std::size_t expected = nodes.size() + m_index.graph(m_graph).initializers.size();
        m_diagram.values.reserve(expected);
        m_diagram.cards.reserve(expected);
        m_diagram.cardOfNode.reserve(expected);
        for (const ValueId input : m_index.declaredValues(m_graph, Role::Input)) {
            if (m_only == nullptr && m_index.kind(input) == ValueKind::Input)
                prepareToRead(indexOf(input));
        }
        for (const NodeId node : nodes)
            addNode(node);
        for (const Index value : outputValues()) {
            prepareToRead(value);
            addCard({.kind = CardKind::Output, .inputs = {value}, .ownValue = value});
        }
        for (const Diagram::Value &value : m_diagram.values) {
            if (value.readers.empty())
                continue;
            for (const RecordId id : value.foldedNodes)
                m_diagram.cardOfNode.try_emplace(id, value.readers.front());
        }
    }

private:
    // The value's place among the diagram's values, which it gets when it is first met.
    Index indexOf(ValueId value)
    {
        if (!value)
            return noIndex;
        std::optional<Index> &index = m_indices[value];
        if (!index) {
            index = static_cast<Index>(m_diagram.values.size());
            const bool isOuter =
                m_index.graphOf(value) != m_graph && m_index.kind(value) != ValueKind::Undefined;
            const Graph &graph = m_index.graph(isOuter ? m_index.graphOf(value) : m_graph);
            m_diagram.values.emplace_back(m_index.name(value), noIndex,
                                          isOuter || m_index.isWeight(value)
                                              ? tensorToShow(m_index.storedTensor(value))
                                              : nullptr,
                                          slotOf(m_index, value), graph.id);
            m_values.push_back(value);
        }
        return *index;
    }

    bool isShown(NodeId node) const
    {
        return m_only == nullptr || m_only->contains(m_index.node(node).id);
    }

    // Whether a node of this graph that is shown, or one that is not, reads the value.
    bool hasReader(ValueId value, bool isReaderShown) const
    {
        if (m_only == nullptr)
            return isReaderShown && !m_index.uses(value).empty();
        return std::ranges::any_of(m_index.uses(value), [&](NodeSlot use) {
            return isShown(m_index.ancestorIn(m_graph, use.node)) == isReaderShown;
        });
    }

    bool isNeededOutside(ValueId value) const
    {
        return m_index.isDeclaredAs(value, Role::Output) || hasReader(value, false);
    }

    std::vector<Index> outputValues()
    {
        std::vector<Index> values;
        if (m_only == nullptr) {
            for (const ValueId output : m_index.declaredValues(m_graph, Role::Output))
                values.push_back(indexOf(output));
            std::erase(values, noIndex);
            return values;
        }
        for (Index value = 0; value < m_values.size(); ++value) {
            const Index producer = m_diagram.values[value].producer;
            if (producer != noIndex && m_diagram.cards[producer].kind == CardKind::Node &&
                isNeededOutside(m_values[value]))
                values.push_back(value);
        }
        return values;
    }

    // A Constant, an Identity that renames one, or a ConstantOfShape that stands in for a weight.
    Ref<Tensor> constantMadeBy(const Diagram::Card &card) const
    {
        const Node &node = *card.node;
        if (node.is("Constant"))
            return tensorToShow(constantOutput(node).and_then(asTensor));
        if (card.inputs.size() != 1 || card.inputs[0] == noIndex)
            return nullptr;
        const Ref<Tensor> &input = m_diagram.values[card.inputs[0]].constant;
        if (node.is("Identity"))
            return input;
        const auto dims =
            input && node.is("ConstantOfShape") ? readTensorValues(*input) : Failure(Error{});
        const auto filler = dims ? attributeAs<Ref<Tensor>>(node, "value") : std::nullopt;
        const Ref<Tensor> filled =
            dims && dims->type->isInteger()
                ? shapeOnly(filler ? (*filler)->proto().data_type() : 1, dims->elements)
                : nullptr;
        return filled && isWeight(*filled) ? filled : nullptr;
    }

    void addNode(NodeId node)
    {
        Diagram::Card card{CardKind::Node, &m_index.node(node), m_index.positionOf(node)};
        for (const ValueIds &values : {m_index.inputs(node), m_index.captures(node)}) {
            for (const ValueId value : values)
                card.inputs.push_back(indexOf(value));
        }
        for (const ValueId value : m_index.outputs(node))
            card.outputs.push_back(indexOf(value));
        const Index output = card.outputs.size() == 1 ? card.outputs[0] : noIndex;
        Ref<Tensor> constant = output != noIndex ? constantMadeBy(card) : nullptr;
        if (constant && hasReader(m_values[output], true) &&
            (m_only != nullptr || !isNeededOutside(m_values[output]))) {
            Diagram::Value &value = m_diagram.values[output];
            value.constant = std::move(constant);
            value.isStored =
                card.inputs.empty() || card.inputs[0] == noIndex ||
                (card.node->is("Identity") && m_diagram.values[card.inputs[0]].isStored);
            if (!card.inputs.empty() && card.inputs[0] != noIndex &&
                m_diagram.values[card.inputs[0]].foldedNodes.size() < 8)
                value.foldedNodes = m_diagram.values[card.inputs[0]].foldedNodes;
            value.foldedNodes.push_back(card.node->id);
        } else if (isShown(node)) {
            std::ranges::for_each(card.inputs, [this](Index value) { prepareToRead(value); });
            m_diagram.cardOfNode[card.node->id] = static_cast<Index>(m_diagram.cards.size());
            addCard(std::move(card));
        }
    }

    // Gives a card to a value that comes from nothing that is shown.
    void prepareToRead(Index index)
    {
        if (index == noIndex || m_diagram.values[index].constant ||
            m_diagram.values[index].producer != noIndex)
            return;
        const ValueId value = m_values[index];
        const bool isOwn = m_index.graphOf(value) == m_graph;
        if (!isOwn || !m_index.producer(value) || !isShown(m_index.producer(value)))
            addSource(isOwn && m_index.kind(value) == ValueKind::Input ? CardKind::Input
                                                                       : CardKind::Outer,
                      index);
    }

    void addSource(CardKind kind, Index value)
    {
        addCard({.kind = kind, .outputs = {value}, .ownValue = value});
    }

    void addCard(Diagram::Card card)
    {
        const auto index = static_cast<Index>(m_diagram.cards.size());
        for (const Index value : card.inputs) {
            if (value != noIndex)
                m_diagram.values[value].readers.push_back(index);
        }
        for (const Index value : card.outputs) {
            if (value != noIndex)
                m_diagram.values[value].producer = index;
        }
        m_diagram.cards.push_back(std::move(card));
    }

    Diagram &m_diagram;
    const GraphIndex &m_index;
    const GraphId m_graph;
    const std::unordered_set<RecordId> *m_only;
    IdMap<ValueId, std::optional<Index>> m_indices;
    std::vector<ValueId> m_values; // one for each of the diagram's
};

} // namespace

std::vector<RecordId> Diagram::nodesOf(Index first, Index end) const
{
    std::vector<RecordId> ids;
    for (const Card &card : std::span(cards).subspan(first, end - first)) {
        if (card.node != nullptr)
            ids.push_back(card.node->id);
        for (const Index value : card.inputs) {
            if (value != noIndex && values[value].readers.front() >= first &&
                values[value].readers.back() < end)
                ids.append_range(values[value].foldedNodes);
        }
    }
    return ids;
}

std::vector<Index> Diagram::cardsOfNodes(std::span<const RecordId> nodes) const
{
    std::vector<Index> found;
    for (const RecordId node : nodes) {
        const auto card = cardOfNode.find(node);
        const Node *own = card != cardOfNode.end() ? cards[card->second].node : nullptr;
        if (own != nullptr && own->id == node)
            found.push_back(card->second);
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

Index Diagram::groupAround(std::span<const Index> some) const
{
    Index group = cards[some.front()].group;
    while (groups[group].end <= some.back())
        group = groups[group].parent;
    return group;
}

bool isWeight(const Tensor &constant)
{
    return elementCount(constant.proto().dims()).value_or(0) > 8;
}

Diagram buildDiagram(const Ref<Model> &model, const GraphPath &path,
                     const std::unordered_set<RecordId> *only, std::span<const NamedGroup> groups)
{
    const GraphIndex index(*model);
    return buildDiagram(model, index, index.graphAt(path), only, groups);
}

Diagram buildDiagram(const Ref<Model> &model, const GraphIndex &index, GraphId graph,
                     const std::unordered_set<RecordId> *only, std::span<const NamedGroup> groups)
{
    Diagram diagram{model, index.pathOf(graph)};
    DiagramBuilder(diagram, index, only).build();
    diagram.isExcerpt = only != nullptr;
    std::vector<NodeId> nodes;
    for (const Diagram::Card &card : diagram.cards) {
        if (card.node != nullptr)
            nodes.push_back(index.nodeAt(graph, card.position));
    }
    std::vector<PlacedBlock> blocks;
    for (const Block &block : findBlocksAmong(index, nodes)) {
        PlacedBlock placed{block.kind, {}};
        for (const NodeId node : block.nodes) {
            if (const auto card = diagram.cardOfNode.find(index.node(node).id);
                card != diagram.cardOfNode.end() &&
                diagram.cards[card->second].node == &index.node(node))
                placed.cards.push_back(card->second);
        }
        if (placed.cards.size() == block.nodes.size())
            blocks.push_back(std::move(placed));
    }
    groupCards(diagram, buildModuleTree(index, graph), blocks, groups);
    return diagram;
}

} // namespace smith
