#include "core/picture/diagram/block_modules.h"

#include "core/model/operators/operator_facts.h"

namespace smith {
namespace {

// Nothing may leave a group and come back, as a mask does that is cut to the length of the keys.
std::set<Index> detoursOf(const Diagram &diagram, const std::set<Index> &block)
{
    constexpr std::size_t mostCards = 200;
    std::set<Index> reached = block;
    for (auto card = reached.begin(); card != reached.end() && reached.size() < mostCards; ++card) {
        for (const Index value : diagram.cards[*card].outputs) {
            for (const Index reader : diagram.readersOf(value)) {
                if (reader > *card && reader < *block.rbegin())
                    reached.insert(reader);
            }
        }
    }
    std::set<Index> detours;
    const auto leadsBack = [&](Index value) {
        return std::ranges::any_of(diagram.readersOf(value), [&](Index reader) {
            return block.contains(reader) || detours.contains(reader);
        });
    };
    for (const Index card : reached | std::views::reverse) {
        if (!block.contains(card) && diagram.cards[card].node != nullptr &&
            std::ranges::any_of(diagram.cards[card].outputs, leadsBack))
            detours.insert(card);
    }
    return detours;
}

} // namespace

ModuleTree withMaskModule(const Diagram &diagram, ModuleTree tree)
{
    constexpr std::size_t fewestCardsOfMask = 5;
    // The order is that of precedence: what reads data and a mask makes data.
    enum class Source : std::uint8_t { Neither, Mask, Data };
    std::vector<Source> sources(diagram.values.size());
    std::vector<std::size_t> positions;
    for (const Diagram::Card &card : diagram.cards) {
        Source source = Source::Neither;
        if (card.kind == Diagram::Card::Kind::Input)
            source =
                diagram.values[card.ownValue].name.contains("mask") ? Source::Mask : Source::Data;
        for (const Index value : card.inputs)
            source = value != noIndex ? std::max(source, sources[value]) : source;
        if (card.node != nullptr && source == Source::Data &&
            factsOf(card.node->key()).has(Trait::ReadsOnlyShape))
            source = Source::Neither;
        if (card.node != nullptr && source == Source::Mask &&
            (positions.empty() ||
             tree.moduleOfNode[card.position] == tree.moduleOfNode[positions.front()]))
            positions.push_back(card.position);
        for (const Index value : card.outputs) {
            if (value != noIndex)
                sources[value] = source;
        }
    }
    if (positions.size() < fewestCardsOfMask || tree.modules.size() == 1)
        return tree;
    const std::size_t parent = tree.moduleOfNode[positions.front()];
    if (tree.modules[parent].name.contains("mask"))
        return tree;
    for (const std::size_t position : positions)
        tree.moduleOfNode[position] = tree.modules.size();
    tree.modules.push_back({"mask", parent, positions.size()});
    return tree;
}

void separateBlocks(const Diagram &diagram, std::span<const PlacedBlock> blocks, ModuleTree &tree)
{
    const std::size_t firstBlock = tree.modules.size();
    const auto moduleOf = [&](Index card) -> std::size_t & {
        return tree.moduleOfNode[diagram.cards[card].position];
    };
    for (const PlacedBlock &block : blocks) {
        std::size_t parent = moduleOf(block.cards.front());
        for (const Index card : block.cards)
            parent = commonModule(tree, parent, std::exchange(moduleOf(card), tree.modules.size()));
        tree.modules.push_back({std::string(titleOf(block.kind)), parent, block.cards.size()});
    }
    for (const PlacedBlock &block : blocks) {
        for (const Index card : detoursOf(diagram, {block.cards.begin(), block.cards.end()})) {
            if (moduleOf(card) < firstBlock)
                moduleOf(card) = moduleOf(block.cards.front());
        }
    }
}

std::optional<std::size_t> addNamedModule(const Diagram &diagram, const NamedGroup &group,
                                          ModuleTree &tree)
{
    const std::vector<Index> cards = diagram.cardsOfNodes(group.nodes);
    if (cards.empty())
        return std::nullopt;
    const auto moduleOf = [&](Index card) -> std::size_t & {
        return tree.moduleOfNode[diagram.cards[card].position];
    };
    std::size_t parent = moduleOf(cards.front());
    for (const Index card : cards)
        parent = commonModule(tree, parent, moduleOf(card));
    std::map<std::size_t, std::size_t> copies{{parent, tree.modules.size()}};
    tree.modules.push_back({group.title, parent, cards.size()});
    for (const Index card : cards) {
        std::vector<std::size_t> missing;
        for (std::size_t module = moduleOf(card); !copies.contains(module);
             module = tree.modules[module].parent)
            missing.push_back(module);
        for (const std::size_t module : missing | std::views::reverse) {
            copies[module] = tree.modules.size();
            tree.modules.push_back(
                {tree.modules[module].name, copies[tree.modules[module].parent]});
        }
        moduleOf(card) = copies[moduleOf(card)];
    }
    return copies[parent];
}

} // namespace smith
