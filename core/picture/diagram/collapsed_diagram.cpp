#include "core/picture/diagram/collapsed_diagram.h"

#include "core/analysis/patterns/matcher.h"
#include "core/model/tensor/constants.h"
#include "core/picture/diagram/bypasses.h"

namespace smith {
namespace {

class CollapsedBuilder
{
    using Card = Diagram::Card;
    static constexpr int mostPlainEnds = 12;

public:
    CollapsedBuilder(const Ref<Diagram> &whole, const absl::flat_hash_set<RecordId> &revealed,
                     const Omissions &omitted)
        : m_whole(*whole),
          m_revealed(revealed),
          m_omitted(omitted),
          m_bypasses(*whole, omitted),
          m_isHidden(whole->cards.size()),
          m_newIndex(whole->cards.size(), noIndex),
          m_origin(std::from_range,
                   std::views::iota(Index{0}, static_cast<Index>(whole->values.size())))
    {
        m_result = {.model = whole->model,
                    .path = whole->path,
                    .values = whole->values,
                    .groups = whole->groups,
                    .isExcerpt = whole->isExcerpt,
                    .whole = whole};
    }

    Diagram build() &&
    {
        if (m_whole.isExcerpt)
            hideSettledSources();
        std::vector<bool> followsSizes(m_whole.values.size());
        for (Index card = 0; card < m_whole.cards.size(); ++card)
            m_isHidden[card] = hides(m_whole.cards[card], card, followsSizes) ||
                               m_bypasses.omit(card, m_result.values, m_origin);
        placeInterface();
        for (Diagram::Value &value : m_result.values) {
            value.producer = noIndex;
            value.readers.clear();
        }
        emitGroup(0);
        mapNodes();
        return std::move(m_result);
    }

private:
    bool isOutputCard(Index card) const { return m_whole.cards[card].kind == Card::Kind::Output; }

    // Only the whole graph tells which of the values that enter an excerpt are mere sizes.
    void hideSettledSources()
    {
        const Ref<Diagram> graph = collapsedDiagram(
            std::make_shared<const Diagram>(buildDiagram(m_whole.model, m_whole.path)), m_revealed);
        const auto settled = graph->values | std::views::filter(&Diagram::Value::isHidden) |
                             std::views::transform(&Diagram::Value::name) |
                             std::ranges::to<absl::flat_hash_set<std::string_view>>();
        for (const Card &card : m_whole.cards) {
            if (card.kind == Card::Kind::Outer)
                m_result.values[card.ownValue].isHidden =
                    settled.contains(m_whole.values[card.ownValue].name);
        }
    }

    // Exporters leave many that change nothing. One within a block is out of sight anyway.
    bool isIdleCast(const Card &card)
    {
        return card.node->is("Cast") && card.outputs.size() == 1 &&
               m_whole.groups[card.group].kind != Diagram::Group::Kind::Block &&
               m_matcher.isNoOp(m_index.nodeAt({m_whole.path, card.position}));
    }

    void passThrough(const Card &card)
    {
        const Index zeroPoint = card.inputs.size() > 2 ? card.inputs[2] : noIndex;
        const Index source = m_origin[card.inputs.front()];
        const auto typeOf = [&](Index value) {
            return value != noIndex && m_result.values[value].constant
                       ? m_result.values[value].constant->proto().data_type()
                       : 0;
        };
        const int stored = isDequantization(*card.node) ? typeOf(source) : 0;
        int &type = m_result.values[source].quantizedType;
        type = type != 0 ? type
                         : (stored != 0 ? stored
                                        : (typeOf(zeroPoint) != 0 ? typeOf(zeroPoint)
                                                                  : onnx::TensorProto::UINT8));
        m_origin[card.outputs.front()] = source;
    }

    // Cards come after those that they read, so one sweep finds all.
    bool hides(const Card &card, Index index, std::vector<bool> &followsSizes)
    {
        if (card.node == nullptr || card.inputs.empty() || card.node->hasSubgraphs())
            return false;
        const auto isSettled = [&](Index value) {
            return value == noIndex || m_result.values[m_origin[value]].constant ||
                   m_result.values[m_origin[value]].isHidden || followsSizes[value];
        };
        const auto isRead = [&](Index value) { return !m_whole.readersOf(value).empty(); };
        const bool mayHide =
            !m_revealed.contains(card.node->id) && std::ranges::any_of(card.outputs, isRead);
        if (isQuantizing(*card.node) && card.outputs.size() == 1 &&
            card.inputs.front() != noIndex &&
            std::ranges::all_of(card.inputs | std::views::drop(1), isSettled)) {
            const bool isInOrder = m_whole.values[card.inputs.front()].constant ||
                                   m_whole.values[card.inputs.front()].producer < index;
            if (mayHide && isInOrder)
                passThrough(card);
            return mayHide && isInOrder;
        }
        if (mayHide && !isSettled(card.inputs.front()) &&
            m_whole.hasWire(card.inputs.front(), index) && isIdleCast(card)) {
            m_origin[card.outputs.front()] = m_origin[card.inputs.front()];
            return true;
        }
        const OperatorFacts &facts = factsOf(card.node->key());
        if (!facts.isKnown() || facts.has(Trait::Random) ||
            (!facts.has(Trait::ReadsOnlyShape) && !std::ranges::all_of(card.inputs, isSettled)))
            return false;
        // A table of positions is a layer, though only sizes choose from it.
        const auto isSizes = [&](Index value) { return value != noIndex && followsSizes[value]; };
        const auto isLarge = [&](Index value) {
            return value != noIndex && m_whole.values[value].constant &&
                   isWeight(*m_whole.values[value].constant) &&
                   m_whole.values[value].constant->proto().dims_size() > 1 &&
                   m_whole.values[value].constant->proto().data_type() != onnx::TensorProto::INT64;
        };
        const bool readsSizes =
            facts.has(Trait::ReadsOnlyShape) || std::ranges::any_of(card.inputs, isSizes);
        if (card.node->is("Gather") && isSizes(card.inputs.back()) && isLarge(card.inputs.front()))
            return false;
        const auto leaves = [&](Index value) {
            return !m_whole.isExcerpt &&
                   std::ranges::any_of(m_whole.readersOf(value),
                                       [&](Index reader) { return isOutputCard(reader); });
        };
        const bool isHidden = mayHide && std::ranges::none_of(card.outputs, leaves);
        for (const Index value :
             card.outputs | std::views::filter([](Index one) { return one != noIndex; })) {
            m_result.values[value].isHidden = isHidden;
            followsSizes[value] = readsSizes;
        }
        return isHidden;
    }

    // An input or output that would run the height of the graph is one of many with a numbered
    // name.
    void placeInterface()
    {
        const auto keyOfName = [](Card::Kind kind, std::string stem) {
            std::erase_if(stem, [](char letter) { return letter >= '0' && letter <= '9'; });
            return std::pair(kind, stem);
        };
        const auto stemOf = [&](const Card &card) {
            return keyOfName(card.kind, std::string(m_whole.values[card.ownValue].name));
        };
        std::map<std::pair<Card::Kind, std::string>, int> namesakes;
        // An excerpt of one layer has only one of each.
        if (m_whole.isExcerpt) {
            for (const Ref<ValueInfo> &input : m_whole.model->graph->inputs)
                namesakes[keyOfName(Card::Kind::Input, input->name())] += 1;
            for (const Ref<ValueInfo> &output : m_whole.model->graph->outputs)
                namesakes[keyOfName(Card::Kind::Output, output->name())] += 1;
            for (int &count : namesakes | std::views::values)
                --count;
        }
        absl::flat_hash_map<Index, Diagram::Indices> shownReaders;
        for (const Card &card : m_whole.cards) {
            if (card.node == nullptr) {
                ++namesakes[stemOf(card)];
                shownReaders.try_emplace(card.ownValue);
            }
        }
        for (Index card = 0; card < m_whole.cards.size(); ++card) {
            for (const Index value : m_isHidden[card]
                                         ? Diagram::Indices()
                                         : m_bypasses.inputsOf(m_whole.cards[card], m_origin)) {
                if (const auto readers =
                        value != noIndex ? shownReaders.find(m_origin[value]) : shownReaders.end();
                    readers != shownReaders.end())
                    readers->second.push_back(card);
            }
        }
        // A few numbered outputs, such as the levels of a feature pyramid, are what the model is
        // for.
        const auto countOf = [&](Card::Kind kind) {
            int count = 0;
            for (const auto &[key, found] : namesakes)
                count += key.first == kind && found > 1 ? found : 0;
            return count;
        };
        const bool hasCache =
            countOf(Card::Kind::Input) + countOf(Card::Kind::Output) > mostPlainEnds ||
            (countOf(Card::Kind::Input) > 0 && countOf(Card::Kind::Output) > 0);
        for (Index index = 0; index < m_whole.cards.size(); ++index) {
            const Card &card = m_whole.cards[index];
            if (card.node != nullptr)
                continue;
            const Diagram::Indices &readers = shownReaders[card.ownValue];
            const Diagram::Value &value = m_result.values[m_origin[card.ownValue]];
            const Index user = isOutputCard(index)
                                   ? value.producer
                                   : (readers.size() == 1 ? readers.front() : noIndex);
            const bool isNumbered =
                hasCache && namesakes[stemOf(card)] > 1 && stemOf(card).second.size() > 3;
            if (value.isHidden || (card.kind == Card::Kind::Outer && readers.empty()) ||
                m_bypasses.isOmittedEnd(index, isNumbered, readers.empty()))
                m_isHidden[index] = true;
            else if (user != noIndex && m_whole.cards[user].node != nullptr &&
                     (isNumbered || (m_whole.isExcerpt && m_whole.cards[user].node->is("Concat"))))
                m_companions[outermostBlockOf(user)].push_back(index);
        }
        for (const Index card : m_companions | std::views::values | std::views::join)
            m_moved.insert(card);
    }

    // The member that stands for the card in its module.
    std::pair<bool, Index> outermostBlockOf(Index card) const
    {
        std::pair member(false, card);
        for (Index group = m_whole.cards[card].group;
             m_whole.groups[group].kind == Diagram::Group::Kind::Block ||
             m_whole.groups[group].kind == Diagram::Group::Kind::Sizes;
             group = m_whole.groups[group].parent)
            member = {true, group};
        return member;
    }

    Diagram::Member emitCard(Index old)
    {
        const auto index = m_newIndex[old] = static_cast<Index>(m_result.cards.size());
        Card &card = m_result.cards.emplace_back(m_whole.cards[old]);
        card.inputs = m_bypasses.inputsOf(card, m_origin);
        for (Index &value : card.inputs) {
            if (value == noIndex)
                continue;
            if (m_origin[value] != value)
                m_result.values[value].readers.push_back(index);
            value = m_origin[value];
            m_result.values[value].readers.push_back(index);
        }
        for (const Index value : card.outputs) {
            if (value != noIndex)
                m_result.values[value].producer = index;
        }
        return {false, index};
    }

    void emitGroup(Index index)
    {
        Diagram::Group &group = m_result.groups[index];
        group.first = static_cast<Index>(m_result.cards.size());
        group.members.clear();
        const auto emitCompanions = [&](const Diagram::Member &member, bool areOutputs) {
            const auto found = m_companions.find({member.isGroup, member.index});
            for (const Index card :
                 found != m_companions.end() ? found->second : Diagram::Indices()) {
                if (isOutputCard(card) == areOutputs)
                    group.members.push_back(emitCard(card));
            }
        };
        for (const Diagram::Member &member : m_whole.groups[index].members) {
            emitCompanions(member, false);
            if (member.isGroup)
                addInner(group, member.index);
            else if (!m_isHidden[member.index] && !m_moved.contains(member.index))
                group.members.push_back(emitCard(member.index));
            emitCompanions(member, true);
        }
        group.end = static_cast<Index>(m_result.cards.size());
        group.nodeCount = 0;
        for (const Diagram::Member &member : group.members) {
            (member.isGroup ? m_result.groups[member.index].parent
                            : m_result.cards[member.index].group) = index;
            group.nodeCount += member.isGroup
                                   ? m_result.groups[member.index].nodeCount
                                   : (m_result.cards[member.index].node != nullptr ? 1U : 0U);
        }
    }

    // A frame around one thing says nothing, and what was asked for is not folded away again.
    void addInner(Diagram::Group &outer, Index index)
    {
        emitGroup(index);
        Diagram::Group &inner = m_result.groups[index];
        if (!inner.members.empty() && inner.kind != Diagram::Group::Kind::Sizes &&
            !m_omitted.frames.contains(inner.key) &&
            (inner.members.size() > 1 || inner.keepsFrame ||
             inner.kind == Diagram::Group::Kind::Block ||
             inner.kind == Diagram::Group::Kind::Stage || m_omitted.repeats.contains(inner.key)))
            return outer.members.push_back({true, index});
        const bool hasOneMember = inner.members.size() == 1;
        for (const Diagram::Member &member : std::exchange(inner.members, {})) {
            if (hasOneMember && member.isGroup &&
                m_result.groups[member.index].kind == Diagram::Group::Kind::Block &&
                inner.kind == Diagram::Group::Kind::Module)
                m_result.groups[member.index].note = inner.name;
            outer.members.push_back(member);
        }
        inner.end = inner.first;
    }

    void mapNodes()
    {
        std::vector<Index> standIns = m_newIndex;
        for (auto card = static_cast<Index>(standIns.size()); card-- > 0;) {
            for (const Index value : m_isHidden[card] && !m_bypasses.isOmitted(card)
                                         ? m_whole.cards[card].outputs
                                         : Diagram::Indices()) {
                for (const Index reader : m_whole.readersOf(value))
                    standIns[card] = std::min(standIns[card], standIns[reader]);
            }
        }
        m_result.cardOfNode.reserve(m_whole.cardOfNode.size());
        for (const auto &[id, card] : m_whole.cardOfNode) {
            if (standIns[card] != noIndex)
                m_result.cardOfNode.emplace(id, standIns[card]);
            if (m_isHidden[card])
                m_result.hiddenNodes.insert(id);
        }
    }

    const Diagram &m_whole;
    const absl::flat_hash_set<RecordId> &m_revealed;
    const Omissions &m_omitted;
    Bypasses m_bypasses;
    std::vector<bool> m_isHidden;  // by card
    std::vector<Index> m_newIndex; // likewise
    std::vector<Index> m_origin;   // for each value, the one that it is but for quantisation
    std::map<std::pair<bool, Index>, Diagram::Indices>
        m_companions; // by the member that they stand beside
    absl::flat_hash_set<Index> m_moved;
    const GraphIndex m_index{*m_whole.model};
    Matcher m_matcher{m_index};
    Diagram m_result;
};

} // namespace

Ref<Diagram> collapsedDiagram(const Ref<Diagram> &whole,
                              const absl::flat_hash_set<RecordId> &revealed,
                              const Omissions &omitted)
{
    auto collapsed =
        std::make_shared<const Diagram>(CollapsedBuilder(whole, revealed, omitted).build());
    // Whoever selects nothing but arithmetic wants to see it.
    return whole->isExcerpt && collapsed->groups.front().nodeCount == 0 ? whole : collapsed;
}

} // namespace smith
