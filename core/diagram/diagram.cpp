#include "core/diagram/diagram.h"

#include "core/model/reads.h"
#include "core/model/summary.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_values.h"

#include <future>
#include <set>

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

Ref<Tensor> tensorToShow(const std::optional<AttributeValue> &value)
{
    if (const auto *sparse = value ? std::get_if<Ref<SparseTensor>>(&*value) : nullptr)
        return shapeOnly((*sparse)->values ? (*sparse)->values->proto().data_type() : 0,
                         (*sparse)->proto().dims());
    return value ? std::get<Ref<Tensor>>(*value) : nullptr;
}

class DiagramBuilder
{
public:
    DiagramBuilder(Diagram &diagram, const std::unordered_set<RecordId> *only)
        : m_diagram(diagram),
          m_model(*diagram.model),
          m_graph(graphAt(m_model, diagram.path)),
          m_only(only)
    {}

    void build()
    {
        defineValues();
        readInputs();
        for (const Index value : m_inputValues) {
            if (m_only == nullptr)
                addSource(CardKind::Input, value);
        }
        for (const std::size_t position : nodeOrder())
            addNode(position);
        for (const Index value : outputValues()) {
            prepareToRead(value);
            addCard({.kind = CardKind::Output, .inputs = {value}});
        }
        for (const Diagram::Value &value : m_diagram.values) {
            for (const RecordId id :
                 value.readers.empty() ? std::span<const RecordId>() : value.foldedNodes)
                m_diagram.cardOfNode.try_emplace(id, value.readers.front());
        }
    }

private:
    struct Source
    {
        std::size_t node = SIZE_MAX; // position
        bool isInput = false;
        bool isRead = false;
        bool isNeededOutside = false; // by an output, or by a node that is not shown
    };

    Index define(std::string_view name, ValueSlot slot, Ref<Tensor> constant, Source source)
    {
        const auto index = static_cast<Index>(m_diagram.values.size());
        m_diagram.values.emplace_back(name, noIndex, std::move(constant), slot, m_graph.id);
        m_sources.push_back(source);
        // Of two weights with one name the last counts, as in findDefinition.
        if (const auto [entry, isNew] = m_byName.try_emplace(name, index);
            !isNew && m_diagram.values.back().constant)
            entry->second = index;
        return index;
    }

    const onnx::FunctionProto *function() const
    {
        return m_diagram.path.isFunctionBody()
                   ? &m_model.functions[m_diagram.path.function.value_or(0)]->proto()
                   : nullptr;
    }

    bool isShown(const Node &node) const { return m_only == nullptr || m_only->contains(node.id); }

    void defineValues()
    {
        const std::size_t expected = m_graph.nodes.size() + m_graph.initializers.size() +
                                     m_graph.inputs.size() + m_graph.outputs.size();
        m_byName.reserve(expected);
        m_sources.reserve(expected);
        m_nodeCards.reserve(expected);
        m_diagram.values.reserve(expected);
        m_diagram.cards.reserve(expected);
        m_diagram.cardOfNode.reserve(expected);
        for (const Ref<Tensor> &weight : m_graph.initializers)
            define(weight->name(), {}, weight, {});
        for (const Ref<SparseTensor> &weight : m_graph.sparseInitializers)
            define(weight->name(), {}, tensorToShow(weight), {});
        std::size_t slot = 0;
        const auto defineInput = [&](std::string_view name) {
            if (!m_byName.contains(name))
                m_inputValues.push_back(
                    define(name, {m_graph.id, slot}, nullptr, {.isInput = true}));
            ++slot;
        };
        for (const Ref<ValueInfo> &input : m_graph.inputs)
            defineInput(input->name());
        if (function() != nullptr)
            std::ranges::for_each(function()->input(), defineInput);
        for (const Ref<Node> &node : m_graph.nodes) {
            Diagram::Card &card =
                m_nodeCards.emplace_back(CardKind::Node, node.get(), m_nodeCards.size());
            for (const auto &[index, name] : node->proto().output() | std::views::enumerate)
                card.outputs.push_back(
                    name.empty() ? noIndex
                                 : define(name, {node->id, static_cast<std::size_t>(index)},
                                          nullptr, {card.position}));
        }
    }

    Index valueNamed(std::string_view name)
    {
        if (const auto found = m_byName.find(name); name.empty() || found != m_byName.end())
            return name.empty() ? noIndex : found->second;
        const auto outer = m_diagram.path.steps.empty()
                               ? std::nullopt
                               : findDefinition(m_model, m_diagram.path.owner(), name);
        if (!outer)
            return define(name, {}, nullptr, {});
        const Index value = define(name, slotOf(m_model, *outer, name).value_or(ValueSlot()),
                                   tensorToShow(constantValue(m_model, *outer)), {});
        m_diagram.values[value].graph = graphAt(m_model, outer->graph).id;
        return value;
    }

    void readInputs()
    {
        for (Diagram::Card &card : m_nodeCards) {
            for (const std::string &name : card.node->proto().input())
                card.inputs.push_back(valueNamed(name));
            if (card.node->hasSubgraphs()) {
                std::set<std::string_view> captured;
                forEachCapture(*card.node, [&](std::string_view name) { captured.insert(name); });
                captured.erase("");
                for (const std::string_view name : captured)
                    card.inputs.push_back(valueNamed(name));
            }
            for (const Index value : card.inputs) {
                if (value != noIndex)
                    (isShown(*card.node) ? m_sources[value].isRead
                                         : m_sources[value].isNeededOutside) = true;
            }
        }
        for (const Ref<ValueInfo> &output : m_graph.outputs)
            m_outputValues.push_back(valueNamed(output->name()));
        for (const std::string &name : function() != nullptr
                                           ? function()->output()
                                           : onnx::FunctionProto::default_instance().output())
            m_outputValues.push_back(valueNamed(name));
        std::erase(m_outputValues, noIndex);
        for (const Index value : m_outputValues)
            m_sources[value].isNeededOutside = true;
    }

    std::vector<Index> outputValues() const
    {
        if (m_only == nullptr)
            return m_outputValues;
        std::vector<Index> values;
        for (Index value = 0; value < m_sources.size(); ++value) {
            const Index producer = m_diagram.values[value].producer;
            if (m_sources[value].isNeededOutside && producer != noIndex &&
                m_diagram.cards[producer].kind == CardKind::Node)
                values.push_back(value);
        }
        return values;
    }

    // The file's order, with a producer that comes too late moved before its reader.
    std::vector<std::size_t> nodeOrder() const
    {
        std::vector<std::size_t> order;
        std::vector<bool> isSeen(m_nodeCards.size());
        std::vector<std::pair<std::size_t, std::size_t>> stack; // node, next input
        for (std::size_t root = 0; root < m_nodeCards.size(); ++root) {
            const auto enter = [&](std::size_t node) {
                if (node != SIZE_MAX && !isSeen[node]) {
                    isSeen[node] = true;
                    stack.emplace_back(node, 0);
                }
            };
            for (enter(root); !stack.empty();) {
                const Diagram::Indices &inputs = m_nodeCards[stack.back().first].inputs;
                if (stack.back().second == inputs.size()) {
                    order.push_back(stack.back().first);
                    stack.pop_back();
                } else if (const Index value = inputs[stack.back().second++]; value != noIndex) {
                    enter(m_sources[value].node);
                }
            }
        }
        return order;
    }

    // A Constant, an Identity that renames one, or a ConstantOfShape that stands in for a weight.
    Ref<Tensor> constantMadeBy(const Diagram::Card &card) const
    {
        const Node &node = *card.node;
        if (node.is("Constant"))
            return tensorToShow(constantOutput(node));
        if (card.inputs.size() != 1 || card.inputs[0] == noIndex ||
            !isDefaultDomain(node.proto().domain()))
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

    void addNode(std::size_t position)
    {
        Diagram::Card &card = m_nodeCards[position];
        const Index output = card.outputs.size() == 1 ? card.outputs[0] : noIndex;
        const bool mayFold = output != noIndex && m_sources[output].isRead &&
                             (m_only != nullptr || !m_sources[output].isNeededOutside);
        if (Ref<Tensor> constant = mayFold ? constantMadeBy(card) : nullptr) {
            Diagram::Value &value = m_diagram.values[output];
            value.constant = std::move(constant);
            value.isStored =
                card.inputs.empty() || card.inputs[0] == noIndex ||
                (card.node->is("Identity") && m_diagram.values[card.inputs[0]].isStored);
            if (!card.inputs.empty() && card.inputs[0] != noIndex &&
                m_diagram.values[card.inputs[0]].foldedNodes.size() < 8)
                value.foldedNodes = m_diagram.values[card.inputs[0]].foldedNodes;
            value.foldedNodes.push_back(card.node->id);
        } else if (isShown(*card.node)) {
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
        const Source &source = m_sources[index];
        if (source.node == SIZE_MAX || !isShown(*m_graph.nodes[source.node]))
            addSource(source.isInput ? CardKind::Input : CardKind::Outer, index);
    }

    void addSource(CardKind kind, Index value) { addCard({.kind = kind, .outputs = {value}}); }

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
    const Model &m_model;
    const Graph &m_graph;
    const std::unordered_set<RecordId> *m_only;
    absl::flat_hash_map<std::string_view, Index> m_byName;
    std::vector<Source> m_sources;          // one for each value
    std::vector<Diagram::Card> m_nodeCards; // by position
    std::vector<Index> m_inputValues;
    std::vector<Index> m_outputValues;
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

bool isWeight(const Tensor &constant)
{
    return elementCount(constant.proto().dims()).value_or(0) > 8;
}

Diagram buildDiagram(const Ref<Model> &model, const GraphPath &path,
                     const std::unordered_set<RecordId> *only)
{
    Diagram diagram{model, path};
    // Both wait on memory more than they compute, so they overlap well.
    auto tree = std::async(std::launch::async, buildModuleTree, std::cref(graphAt(*model, path)));
    DiagramBuilder(diagram, only).build();
    groupCards(diagram, tree.get());
    return diagram;
}

} // namespace smith
