#include "core/picture/diagram/shape_arithmetic.h"

#include "core/model/operators/operator_facts.h"

#include <numeric>

namespace smith {
namespace {

constexpr std::size_t fewestCardsWorthAGroup = 4;

bool readsOnlyTheShape(const Node &node)
{
    return factsOf(node.key()).has(Trait::ReadsOnlyShape);
}

bool computesSizes(const Diagram &diagram, const Diagram::Card &card)
{
    if (readsOnlyTheShape(*card.node))
        return true;
    const auto isSmall = [&](Index index) {
        const Diagram::Value *value = index != noIndex ? &diagram.values[index] : nullptr;
        return value == nullptr || value->isSizes ||
               (value->constant && !isWeight(*value->constant));
    };
    if (card.inputs.empty() || !std::ranges::all_of(card.inputs, isSmall))
        return false;
    if (!card.node->is("ConstantOfShape") || card.inputs[0] == noIndex)
        return factsOf(card.node->key()).has(Trait::ComputesSizes);
    // Looks for as many ones as a shape has sizes, which is how PyTorch exports expand().
    const Index producer = diagram.values[card.inputs[0]].producer;
    if (producer == noIndex)
        return true;
    const Diagram::Card &source = diagram.cards[producer];
    return readsOnlyTheShape(*source.node) && std::ranges::all_of(source.inputs, isSmall);
}

// Disjoint sets of cards.
class Pieces
{
public:
    explicit Pieces(std::size_t count) : m_parent(count) { std::ranges::iota(m_parent, 0U); }

    Index of(Index card)
    {
        while (m_parent[card] != card)
            card = m_parent[card] = m_parent[m_parent[card]];
        return card;
    }

    void join(Index a, Index b) { m_parent[of(a)] = of(b); }

private:
    std::vector<Index> m_parent;
};

} // namespace

void separateShapeArithmetic(Diagram &diagram, ModuleTree &tree)
{
    const auto moduleOf = [&](Index card) -> std::size_t & {
        return tree.moduleOfNode[diagram.cards[card].position];
    };
    std::vector<Index> found;
    std::vector<bool> followsShape(diagram.cards.size());
    Pieces pieces(diagram.cards.size());
    for (Index index = 0; index < diagram.cards.size(); ++index) {
        const Diagram::Card &card = diagram.cards[index];
        if (card.node == nullptr || !computesSizes(diagram, card))
            continue;
        found.push_back(index);
        followsShape[index] = readsOnlyTheShape(*card.node);
        for (const Index value : card.inputs) {
            if (!diagram.hasWire(value, index) || !diagram.values[value].isSizes)
                continue;
            const Index producer = diagram.values[value].producer;
            followsShape[index] = followsShape[index] || followsShape[producer];
            if (moduleOf(producer) == moduleOf(index))
                pieces.join(producer, index);
        }
        for (const Index value : card.outputs) {
            if (value != noIndex)
                diagram.values[value].isSizes = true;
        }
    }

    struct Piece
    {
        std::size_t cardCount = 0;
        bool followsShape = false; // else it is only arithmetic on constants
        std::size_t module = 0;
    };
    absl::flat_hash_map<Index, Piece> byRoot;
    for (const Index card : found) {
        Piece &piece = byRoot[pieces.of(card)];
        ++piece.cardCount;
        piece.followsShape = piece.followsShape || followsShape[card];
    }
    for (const Index card : found) {
        Piece &piece = byRoot[pieces.of(card)];
        for (const Index value : diagram.cards[card].outputs) {
            if (value != noIndex)
                diagram.values[value].isSizes = piece.followsShape;
        }
        if (!piece.followsShape || piece.cardCount < fewestCardsWorthAGroup)
            continue;
        if (piece.module == 0) {
            piece.module = tree.modules.size();
            tree.modules.push_back({"sizes", moduleOf(card), piece.cardCount});
        }
        moduleOf(card) = piece.module;
    }
}

} // namespace smith
