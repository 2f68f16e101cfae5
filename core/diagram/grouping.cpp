// Groups cards by module, joins identical neighbours into runs, and cuts long lists into sections.
//
// A group is drawn as one box, so nothing may leave it and come back. A module that is interleaved
// with others is therefore cut into pieces, and only such a module.
#include "core/diagram/diagram.h"

#include <QHash>

#include <numeric>
#include <set>

namespace smith {
namespace {

using Member = Diagram::Member;
using GroupKind = Diagram::Group::Kind;

// More members than this get sections: sooner where there are no modules to find one's way by.
constexpr std::size_t mostPlainMembers = 64;
constexpr std::size_t mostModuleMembers = 500;
constexpr std::size_t largestSection = 40;

class CardGrouping
{
public:
    CardGrouping(Diagram &diagram, ModuleTree tree)
        : m_diagram(diagram), m_tree(std::move(tree)), m_partOf(diagram.cards.size(), noIndex)
    {}

    void run()
    {
        std::vector<Index> nodes;
        std::vector<Member> members;
        std::vector<Member> outputs;
        for (Index card = 0; card < m_diagram.cards.size(); ++card) {
            const Diagram::Card::Kind kind = m_diagram.cards[card].kind;
            if (kind == Diagram::Card::Kind::Node)
                nodes.push_back(card);
            else
                (kind == Diagram::Card::Kind::Output ? outputs : members).push_back({false, card});
        }
        addGroup(GroupKind::Module, {}, {});
        members.append_range(membersOf(0, nodes));
        members.append_range(outputs);
        m_diagram.groups.front().members = std::move(members);
        renumber();
    }

private:
    struct Signature
    {
        std::size_t operators = 0; // with their attributes
        std::size_t weights = 0;

        bool operator==(const Signature &) const = default;
    };

    struct Part
    {
        std::size_t module = 0; // the parent's own for a single card
        std::vector<Index> cards;
        std::size_t next = 0;       // the first card that is not placed
        std::size_t waitingFor = 0; // wires from cards of other parts that are not placed
    };

    Member addGroup(GroupKind kind, std::string name, std::vector<Member> members)
    {
        Signature signature;
        for (const Member &member : members) {
            const Signature part = member.isGroup ? m_signatures[member.index]
                                                  : signatureOf(m_diagram.cards[member.index]);
            signature.operators = qHashMulti(signature.operators, part.operators);
            signature.weights =
                part.weights == 0 ? signature.weights : qHashMulti(signature.weights, part.weights);
        }
        m_signatures.push_back(signature);
        m_diagram.groups.push_back({kind, std::move(name), std::move(members)});
        return {true, static_cast<Index>(m_diagram.groups.size() - 1)};
    }

    Signature signatureOf(const Diagram::Card &card) const
    {
        Signature signature{keyOf(card.node->op())};
        for (const Ref<Attribute> &attribute : card.node->attributes) {
            const onnx::AttributeProto &proto = attribute->proto();
            signature.operators =
                qHashRange(proto.ints().begin(), proto.ints().end(),
                           qHashMulti(signature.operators, proto.i(), proto.f(), keyOf(proto.s())));
        }
        for (const Index value : card.inputs) {
            const Tensor *weight =
                value != noIndex ? m_diagram.values[value].constant.get() : nullptr;
            if (weight != nullptr && isWeight(*weight))
                signature.weights =
                    qHashRange(weight->proto().dims().begin(), weight->proto().dims().end(),
                               signature.weights + signature.operators);
        }
        return signature;
    }

    std::vector<Part> partsOf(std::size_t module, std::span<const Index> cards)
    {
        std::vector<Part> parts;
        std::unordered_map<std::size_t, Index> partOfModule;
        for (const Index card : cards) {
            std::size_t child = m_tree.moduleOfNode[m_diagram.cards[card].position];
            while (child != module && m_tree.modules[child].parent != module)
                child = m_tree.modules[child].parent;
            const auto fresh = static_cast<Index>(parts.size());
            m_partOf[card] =
                child == module ? fresh : partOfModule.try_emplace(child, fresh).first->second;
            if (m_partOf[card] == fresh)
                parts.push_back({child});
            parts[m_partOf[card]].cards.push_back(card);
            parts[m_partOf[card]].waitingFor += unplacedInputs(card);
        }
        return parts;
    }

    std::size_t unplacedInputs(Index card) const
    {
        return static_cast<std::size_t>(
            std::ranges::count_if(m_diagram.cards[card].inputs, [&](Index value) {
                const Index part = m_diagram.hasWire(value, card)
                                       ? m_partOf[m_diagram.values[value].producer]
                                       : noIndex;
                return part != noIndex && part != m_partOf[card];
            }));
    }

    // Takes a whole part while one is ready; else as much as it can of the one that starts first.
    std::vector<Part> orderedPieces(std::size_t module, std::span<const Index> cards)
    {
        std::vector<Part> parts = partsOf(module, cards);
        std::set<Index> ready;
        for (Index index = 0; index < parts.size(); ++index) {
            if (parts[index].waitingFor == 0)
                ready.insert(index);
        }
        std::vector<Part> pieces;
        for (std::size_t firstOpen = 0; firstOpen < cards.size();) {
            const Index index =
                ready.empty() ? m_partOf[cards[firstOpen]] : ready.extract(ready.begin()).value();
            Part &part = parts[index];
            Part &piece = pieces.emplace_back(part.module);
            for (; part.next < part.cards.size() &&
                   (part.waitingFor == 0 || unplacedInputs(part.cards[part.next]) == 0);
                 ++part.next) {
                const Index card = piece.cards.emplace_back(part.cards[part.next]);
                m_partOf[card] = noIndex;
                for (const Index value : m_diagram.cards[card].outputs) {
                    for (const Index reader : value != noIndex ? m_diagram.values[value].readers
                                                               : std::span<const Index>()) {
                        const Index other = reader > card ? m_partOf[reader] : noIndex;
                        if (other != noIndex && other != index && --parts[other].waitingFor == 0)
                            ready.insert(other);
                    }
                }
            }
            while (firstOpen < cards.size() && m_partOf[cards[firstOpen]] == noIndex)
                ++firstOpen;
        }
        return pieces;
    }

    std::vector<Member> membersOf(std::size_t module, std::span<const Index> cards)
    {
        std::vector<Member> members;
        for (const Part &piece : orderedPieces(module, cards)) {
            const std::string &name = m_tree.modules[piece.module].name;
            std::vector<Member> inner = piece.cards.size() == 1
                                            ? std::vector<Member>{{false, piece.cards.front()}}
                                            : membersOf(piece.module, piece.cards);
            // A frame around one thing says nothing.
            members.push_back(inner.size() == 1
                                  ? inner.front()
                                  : addGroup(GroupKind::Module, name, std::move(inner)));
        }
        const bool isPlain =
            module == 0 &&
            std::ranges::count(members, true, &Member::isGroup) * 16 < std::ssize(members);
        return withSections(withRuns(members), isPlain ? mostPlainMembers : mostModuleMembers);
    }

    // Exporters compute what all layers share in the first, which is the same layer for all that.
    bool isWithExtras(const Member &first, const Member &next) const
    {
        const auto operatorsOf = [&](const Member &member) {
            std::multiset<std::size_t> keys;
            forEachCard(member, [&](Index card) {
                keys.insert(signatureOf(m_diagram.cards[card]).operators);
            });
            return keys;
        };
        const std::size_t weights = m_signatures[first.index].weights;
        return weights != 0 && weights == m_signatures[next.index].weights &&
               std::ranges::includes(operatorsOf(first), operatorsOf(next));
    }

    std::vector<Member> withRuns(std::span<const Member> members)
    {
        const auto stemOf = [&](const Member &member) {
            const std::string_view name = m_diagram.groups[member.index].name;
            return name.substr(0, name.find_last_not_of("0123456789._/") + 1);
        };
        // The digits of "stage2" in "stage2.1" belong to the stem.
        const auto sharedName = [&](std::span<const Member> run) {
            const std::string &first = m_diagram.groups[run.front().index].name;
            const std::size_t dot = first.find_last_of("._/");
            const bool keepsDigits =
                dot != std::string::npos &&
                m_diagram.groups[run.back().index].name.starts_with(first.substr(0, dot + 1));
            const std::string stem =
                keepsDigits ? first.substr(0, dot) : std::string(stemOf(run.front()));
            return stem.empty() ? "blocks" : stem;
        };
        std::vector<Member> result;
        for (std::size_t start = 0, end = 1; start < members.size(); start = end++) {
            const auto continuesRun = [&](const Member &last, const Member &next) {
                return last.isGroup && next.isGroup && stemOf(last) == stemOf(next) &&
                       (m_signatures[last.index] == m_signatures[next.index] ||
                        (end == start + 1 && isWithExtras(last, next)));
            };
            while (end < members.size() && continuesRun(members[end - 1], members[end]))
                ++end;
            const std::span run = members.subspan(start, end - start);
            result.push_back(
                run.size() == 1
                    ? run.front()
                    : addGroup(GroupKind::Run, std::format("{} ×{}", sharedName(run), run.size()),
                               withSections({run.begin(), run.end()}, mostModuleMembers)));
        }
        return result;
    }

    void forEachCard(const Member &member, const auto &visit) const
    {
        if (!member.isGroup)
            visit(member.index);
        for (const Member &inner :
             member.isGroup ? m_diagram.groups[member.index].members : std::span<const Member>())
            forEachCard(inner, visit);
    }

    // For each place between two members, the number of values that pass it.
    std::vector<int> cutWidths(std::span<const Member> members)
    {
        for (Index index = 0; index < members.size(); ++index)
            forEachCard(members[index], [&](Index card) { m_partOf[card] = index; });
        std::vector<int> widths(members.size() + 1, 0);
        for (const Member &member : members) {
            forEachCard(member, [&](Index card) {
                for (const Index value : m_diagram.cards[card].outputs) {
                    Index last = m_partOf[card];
                    for (const Index reader : value != noIndex ? m_diagram.values[value].readers
                                                               : std::span<const Index>())
                        last =
                            m_partOf[reader] == noIndex ? last : std::max(last, m_partOf[reader]);
                    ++widths[m_partOf[card] + 1];
                    --widths[last + 1];
                }
            });
        }
        for (const Member &member : members)
            forEachCard(member, [&](Index card) { m_partOf[card] = noIndex; });
        std::partial_sum(widths.begin(), widths.end(), widths.begin());
        return widths;
    }

    // The places of the few cards that gather much of a list, and the list's end. In a section,
    // such a
    // card would draw all those wires into it.
    std::vector<std::size_t> hubsAndEnd(std::span<const Member> members) const
    {
        std::vector<std::size_t> places;
        for (std::size_t index = 0; index < members.size(); ++index) {
            if (!members[index].isGroup && m_diagram.cards[members[index].index].inputs.size() >
                                               std::max(largestSection, members.size() / 4))
                places.push_back(index);
        }
        places.resize(places.size() > 4 ? 0 : places.size());
        places.push_back(members.size());
        return places;
    }

    std::vector<Member> withSections(std::vector<Member> members, std::size_t limit)
    {
        for (std::size_t largest = largestSection; members.size() > limit;
             limit = 16, largest = 200) {
            const std::size_t target = std::min((members.size() + 7) / 8, largest);
            const std::vector<int> widths = cutWidths(members);
            const std::vector<std::size_t> stops = hubsAndEnd(members);
            std::vector<Member> sections;
            for (std::size_t start = 0; start < members.size();) {
                // Where fewest values pass, which is between blocks.
                std::size_t end = std::max(*std::ranges::lower_bound(stops, start), start + 1);
                if (end - start > target * 3 / 2) {
                    end = std::ranges::min(
                        std::views::iota(start + (target * 2 / 3), start + (target * 4 / 3) + 1),
                        {}, [&](std::size_t cut) {
                            return std::pair(widths[cut], std::max(cut, start + target) -
                                                              std::min(cut, start + target));
                        });
                }
                sections.push_back(end == start + 1
                                       ? members[start]
                                       : addGroup(GroupKind::Section, {},
                                                  std::span(members).subspan(start, end - start) |
                                                      std::ranges::to<std::vector>()));
                start = end;
            }
            members = std::move(sections);
        }
        return members;
    }

    // Keys count from the enclosing module, since an edit can split a run or move a section's end.
    struct KeyScope
    {
        std::size_t module = 0;
        std::unordered_map<std::string_view, int> namesakes;
    };

    void number(Index index, const std::string &sectionPrefix, KeyScope &scope,
                std::vector<Index> &sequence)
    {
        Diagram::Group &group = m_diagram.groups[index];
        group.first = static_cast<Index>(sequence.size());
        int sectionCount = 0;
        for (Member &member : group.members) {
            if (!member.isGroup) {
                m_diagram.cards[member.index].group = index;
                sequence.push_back(
                    std::exchange(member.index, static_cast<Index>(sequence.size())));
                continue;
            }
            Diagram::Group &inner = m_diagram.groups[member.index];
            const bool isSection = inner.kind == GroupKind::Section;
            const std::string label =
                isSection ? sectionPrefix + std::to_string(++sectionCount) : "";
            if (isSection)
                inner.name = "Section " + label;
            inner.parent = index;
            inner.key = qHashMulti(scope.module, keyOf(inner.name), scope.namesakes[inner.name]++);
            KeyScope own{inner.key};
            number(member.index, isSection ? label + "." : "",
                   inner.kind == GroupKind::Module ? own : scope, sequence);
        }
        group.end = static_cast<Index>(sequence.size());
    }

    void renumber()
    {
        std::vector<Index> sequence;
        KeyScope scope;
        number(0, {}, scope, sequence);
        std::vector<Index> newIndex(sequence.size());
        std::vector<Diagram::Card> cards;
        cards.reserve(sequence.size());
        for (const Index old : sequence) {
            newIndex[old] = static_cast<Index>(cards.size());
            cards.push_back(std::move(m_diagram.cards[old]));
        }
        m_diagram.cards = std::move(cards);
        for (Diagram::Value &value : m_diagram.values) {
            value.producer = value.producer == noIndex ? noIndex : newIndex[value.producer];
            std::ranges::for_each(value.readers, [&](Index &reader) { reader = newIndex[reader]; });
            std::ranges::sort(value.readers);
        }
        for (auto &[id, card] : m_diagram.cardOfNode)
            card = newIndex[card];
    }

    Diagram &m_diagram;
    ModuleTree m_tree;
    std::vector<Index> m_partOf; // of the cards that are being arranged; none for all others
    std::vector<Signature> m_signatures; // of the groups
};

} // namespace

void groupCards(Diagram &diagram, ModuleTree tree)
{
    CardGrouping(diagram, std::move(tree)).run();
}

} // namespace smith
