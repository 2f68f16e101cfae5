#include "core/diagram/block_modules.h"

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

} // namespace smith
