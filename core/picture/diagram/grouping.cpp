// Groups cards by module, and joins identical neighbours into runs.
//
// A group is drawn as one box, so nothing may leave it and come back. A module that is interleaved
// with others is therefore cut into pieces, and only such a module.
#include "core/picture/diagram/block_modules.h"
#include "core/picture/diagram/convolution_units.h"
#include "core/picture/diagram/diagram.h"
#include "core/picture/diagram/group_numbering.h"
#include "core/picture/diagram/rearrangements.h"
#include "core/picture/diagram/repeats.h"
#include "core/picture/diagram/sections.h"
#include "core/picture/diagram/shape_arithmetic.h"
#include "core/picture/diagram/stages.h"

#include <QHash>

#include <queue>
#include <set>

namespace smith {
namespace {

using Member = Diagram::Member;
using GroupKind = Diagram::Group::Kind;

// More members than this get sections: sooner where there are no modules to find one's way by.
constexpr std::size_t mostPlainMembers = 64;
constexpr std::size_t mostModuleMembers = 500;
constexpr std::size_t mostFlatMembers = 40;

class CardGrouping
{
public:
    CardGrouping(Diagram &diagram, ModuleTree tree, std::span<const PlacedBlock> blocks,
                 std::span<const NamedGroup> named)
        : m_diagram(diagram),
          m_tree(withMaskModule(diagram, std::move(tree))),

          m_blocks(blocks),
          m_rearrangements(diagram),
          m_partOf(diagram.cards.size(), noIndex)
    {
        for (const NamedGroup &group : named) {
            if (const auto module = addNamedModule(diagram, group, m_tree))
                m_framedModules.insert(*module);
        }
        m_namedModuleCount = m_tree.modules.size();
        separateBlocks(m_diagram, blocks, m_tree);
        separateShapeArithmetic(m_diagram, m_tree);
    }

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
        numberGroups(m_diagram);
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
        Diagram::Indices cards;
        std::size_t next = 0;       // the first card that is not placed
        std::size_t waitingFor = 0; // wires from cards of other parts that are not placed
    };

    Member addGroup(GroupKind kind, std::string name, std::vector<Member> members)
    {
        Signature signature;
        for (const Member &member : members) {
            const Signature part =
                member.isGroup ? m_signatures[member.index] : signatureOf(member.index);
            signature.operators = qHashMulti(signature.operators, part.operators);
            signature.weights =
                part.weights == 0 ? signature.weights : qHashMulti(signature.weights, part.weights);
        }
        m_signatures.push_back(signature);
        std::string note = kind == GroupKind::Section ? describeMembers(m_diagram, members) : "";
        m_diagram.groups.push_back({.kind = kind,
                                    .name = std::move(name),
                                    .members = std::move(members),
                                    .note = std::move(note)});
        return {true, static_cast<Index>(m_diagram.groups.size() - 1)};
    }

    Signature signatureOf(Index index) const
    {
        const Diagram::Card &card = m_diagram.cards[index];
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
                parts.emplace_back().module = child;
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
        std::priority_queue<Index, std::vector<Index>, std::greater<>> ready;
        for (Index index = 0; index < parts.size(); ++index) {
            if (parts[index].waitingFor == 0)
                ready.push(index);
        }
        std::vector<Part> pieces;
        pieces.reserve(parts.size());
        for (std::size_t firstOpen = 0; firstOpen < cards.size();) {
            const Index index = ready.empty() ? m_partOf[cards[firstOpen]] : ready.top();
            if (!ready.empty())
                ready.pop();
            Part &part = parts[index];
            Part &piece = pieces.emplace_back();
            piece.module = part.module;
            for (; part.next < part.cards.size() &&
                   (part.waitingFor == 0 || unplacedInputs(part.cards[part.next]) == 0);
                 ++part.next) {
                const Index card = piece.cards.emplace_back(part.cards[part.next]);
                m_partOf[card] = noIndex;
                for (const Index value : m_diagram.cards[card].outputs) {
                    for (const Index reader : m_diagram.readersOf(value)) {
                        const Index other = reader > card ? m_partOf[reader] : noIndex;
                        if (other != noIndex && other != index && --parts[other].waitingFor == 0)
                            ready.push(other);
                    }
                }
            }
            while (firstOpen < cards.size() && m_partOf[cards[firstOpen]] == noIndex)
                ++firstOpen;
        }
        return pieces;
    }

    bool isOfKind(const Member &member, GroupKind kind) const
    {
        return member.isGroup && m_diagram.groups[member.index].kind == kind;
    }

    std::vector<Member> membersOf(std::size_t module, std::span<const Index> cards)
    {
        std::vector<Member> members;
        for (const Part &piece : orderedPieces(module, cards)) {
            const std::string &name = m_tree.modules[piece.module].name;
            std::vector<Member> inner = piece.cards.size() == 1
                                            ? std::vector<Member>{{false, piece.cards.front()}}
                                            : membersOf(piece.module, piece.cards);
            const std::size_t block = piece.module - m_namedModuleCount;
            const GroupKind kind =
                piece.module < m_namedModuleCount
                    ? GroupKind::Module
                    : (block < m_blocks.size() ? GroupKind::Block : GroupKind::Sizes);
            // A frame around one thing says nothing.
            const bool keepsFrame =
                piece.module != module && m_framedModules.contains(piece.module);
            const bool isFramed = inner.size() > 1 || keepsFrame;
            members.push_back(isFramed ? addGroup(kind, name, std::move(inner)) : inner.front());
            if (keepsFrame)
                m_diagram.groups.back().keepsFrame = true;
            else if (isFramed && kind == GroupKind::Block)
                m_diagram.groups.back().block = m_blocks[block].kind;
            else if (isOfKind(members.back(), GroupKind::Sizes) && !isFramed)
                m_diagram.groups[members.back().index].name = name;
            else if (isOfKind(members.back(), GroupKind::Block) && kind == GroupKind::Module)
                m_diagram.groups[members.back().index].note = name;
        }
        if (module != 0 && module < m_namedModuleCount)
            members = withRearrangements(members);
        const auto isNamed = [&](const Member &member) {
            return isOfKind(member, GroupKind::Module);
        };
        const bool isPlain =
            module == 0 && std::ranges::count_if(members, isNamed) * 16 < std::ssize(members);
        if (isPlain && members.size() > mostFlatMembers)
            return withStages(withUnits(members));
        return withSections(withRuns(members), isPlain ? mostPlainMembers : mostModuleMembers);
    }

    std::vector<Member> withUnits(std::span<const Member> members)
    {
        std::vector<Member> result;
        while (!members.empty()) {
            const auto [length, title] = unitAtStartOf(m_diagram, members);
            result.push_back(length > 1 ? addGroup(GroupKind::Unit, title,
                                                   {std::from_range, members.first(length)})
                                        : members.front());
            members = members.subspan(std::max(length, 1UZ));
        }
        return result;
    }

    std::vector<Member> withStages(std::span<const Member> members)
    {
        const std::vector<Stage> stages =
            stagesAmong(m_diagram, members, cutWidths(m_diagram, members, m_partOf));
        if (stages.empty())
            return withSections(withRepeats(members), mostPlainMembers);
        std::vector<Member> result;
        std::size_t start = 0;
        int number = 0;
        for (const Stage &stage : stages) {
            const std::span inside = members.subspan(start, stage.end - start);
            start = stage.end;
            if (inside.size() == 1) {
                result.push_back(inside.front());
                continue;
            }
            const std::string name =
                stage.description.empty() ? "Head" : formatted("Stage {}", ++number);
            result.push_back(addGroup(GroupKind::Stage, name,
                                      withSections(withRepeats(inside), mostPlainMembers)));
            m_diagram.groups.back().note =
                stage.description.empty() ? "" : name + " · " + stage.description;
        }
        return withSections(std::move(result), mostPlainMembers);
    }

    std::vector<Member> withRearrangements(std::span<const Member> members)
    {
        std::vector<Member> result;
        std::size_t done = 0;
        for (const auto &[first, end] : m_rearrangements.among(members)) {
            result.append_range(members.subspan(done, first - done));
            result.push_back(addGroup(GroupKind::Moves, "rearrange",
                                      {std::from_range, members.subspan(first, end - first)}));
            done = end;
        }
        result.append_range(members.subspan(done));
        return result;
    }

    // Exporters compute what all layers share in the first, which is the same layer for all that.
    bool isWithExtras(const Member &first, const Member &next) const
    {
        const auto operatorsOf = [&](const Member &member) {
            std::multiset<std::size_t> keys;
            m_diagram.forEachCard(member,
                                  [&](Index card) { keys.insert(signatureOf(card).operators); });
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
                return isOfKind(last, GroupKind::Module) && isOfKind(next, GroupKind::Module) &&
                       !m_diagram.groups[next.index].keepsFrame && stemOf(last) == stemOf(next) &&
                       (m_signatures[last.index] == m_signatures[next.index] ||
                        (end == start + 1 && isWithExtras(last, next)));
            };
            while (end < members.size() && continuesRun(members[end - 1], members[end]))
                ++end;
            const std::span run = members.subspan(start, end - start);
            result.push_back(
                run.size() == 1
                    ? run.front()
                    : addGroup(GroupKind::Run, formatted("{} ×{}", sharedName(run), run.size()),
                               withSections({run.begin(), run.end()}, mostModuleMembers)));
        }
        return result;
    }

    std::vector<Member> withRepeats(std::span<const Member> members)
    {
        std::vector<std::size_t> signatures;
        for (const Member &member : members) {
            const Signature signature =
                member.isGroup ? m_signatures[member.index] : signatureOf(member.index);
            signatures.push_back(qHashMulti(signature.operators, signature.weights));
        }
        // A unit is several nodes already, so fewer of them make a layer.
        constexpr std::size_t fewestNodesOfLayer = 4;
        const auto isUnit = [&](const Member &member) { return isOfKind(member, GroupKind::Unit); };
        std::vector<Member> result;
        std::size_t done = 0;
        for (const Repeat &repeat :
             findRepeats(signatures, cutWidths(m_diagram, members, m_partOf),
                         std::ranges::any_of(members, isUnit) ? 2 : fewestNodesOfLayer)) {
            if (repeat.period < fewestNodesOfLayer &&
                std::ranges::none_of(members.subspan(repeat.start, repeat.period), isUnit))
                continue;
            result.append_range(members.subspan(done, repeat.start - done));
            std::vector<Member> layers;
            for (done = repeat.start; layers.size() < repeat.count; done += repeat.period)
                layers.push_back(
                    addGroup(GroupKind::Section, {},
                             withSections({std::from_range, members.subspan(done, repeat.period)},
                                          mostPlainMembers)));
            const std::string name =
                formatted("{} ×{}", m_diagram.groups[layers.front().index].note, repeat.count);
            result.push_back(
                addGroup(GroupKind::Run, name, withSections(std::move(layers), mostModuleMembers)));
        }
        result.append_range(members.subspan(done));
        return result;
    }

    std::vector<Member> withSections(std::vector<Member> members, std::size_t limit)
    {
        for (std::size_t largest = largestSection; members.size() > limit;
             limit = 16, largest = 200) {
            std::vector<Member> sections;
            std::size_t start = 0;
            for (const std::size_t end : sectionEnds(m_diagram, members, largest, m_partOf)) {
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

    Diagram &m_diagram;
    ModuleTree m_tree;
    std::set<std::size_t> m_framedModules;
    std::size_t m_namedModuleCount = 0; // then come the blocks, and the rest hold shape arithmetic
    std::span<const PlacedBlock> m_blocks;
    Rearrangements m_rearrangements;
    std::vector<Index> m_partOf; // of the cards that are being arranged; none for all others
    std::vector<Signature> m_signatures; // of the groups
};

} // namespace

void groupCards(Diagram &diagram, ModuleTree tree, std::span<const PlacedBlock> blocks,
                std::span<const NamedGroup> named)
{
    CardGrouping(diagram, std::move(tree), blocks, named).run();
}

} // namespace smith
