#include "core/picture/diagram/architecture.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"
#include "core/picture/diagram/convolution_units.h"
#include "core/picture/diagram/stages.h"

namespace smith {
namespace {

// Queries that come straight from their projection have one head, whatever their rank.
bool isSplitIntoHeads(const Diagram &diagram, Index queries)
{
    for (Index reader = noIndex; diagram.hasWire(queries, reader);) {
        reader = diagram.values[queries].producer;
        const Diagram::Card &card = diagram.cards[reader];
        if (card.node == nullptr || categoryOf(card.node->key()) == Category::Reshaping ||
            card.node->is("Einsum"))
            return true;
        if (categoryOf(card.node->key()) == Category::Layer)
            return false;
        const auto wired = std::ranges::find_if(
            card.inputs, [&](Index input) { return diagram.hasWire(input, reader); });
        queries = wired != card.inputs.end() ? *wired : noIndex;
    }
    return true;
}

AttentionParts partsOfBlock(const Diagram &diagram, const Diagram::Group &block)
{
    const auto isInside = [&](Index value) {
        return value != noIndex && diagram.values[value].producer >= block.first &&
               diagram.values[value].producer < block.end;
    };
    AttentionParts parts;
    bool hasHeads = false;
    const auto name = [&](const Diagram::Card &product, std::size_t slot, char letter) {
        Index value = slot < product.inputs.size() ? product.inputs[slot] : noIndex;
        for (Index steps = block.end - block.first; steps > 0 && isInside(value); --steps) {
            const Diagram::Indices &inputs = diagram.cards[diagram.values[value].producer].inputs;
            const auto wired = std::ranges::find_if(
                inputs, [&](Index input) { return diagram.hasWire(input, block.end); });
            value = wired != inputs.end() ? *wired : noIndex;
        }
        parts.inputNames[value] += letter;
    };
    const std::span cards = std::span(diagram.cards).subspan(block.first, block.end - block.first);
    for (const Diagram::Card &card : cards) {
        if (card.node->is("Softmax") && !card.outputs.empty()) {
            parts.scores = card.outputs.front();
        } else if (card.node->is("MatMul") && parts.scores == noIndex) {
            name(card, 0, 'Q');
            hasHeads = !card.inputs.empty() && isSplitIntoHeads(diagram, card.inputs.front());
            name(card, 1, 'K');
        } else if (card.node->is("MatMul")) {
            name(card, 1, 'V');
        }
    }
    for (const Diagram::Card &card : cards) {
        for (const Index input : card.inputs) {
            if (diagram.hasWire(input, block.first) && !diagram.values[input].isSizes)
                parts.inputNames.try_emplace(input, "M");
        }
    }
    if (!hasHeads)
        parts.heads = 1;
    return parts;
}

AttentionParts partsOfOperator(const Diagram &diagram, const Diagram::Card &card)
{
    AttentionParts parts{.heads = attributeAs<std::int64_t>(*card.node, "q_num_heads").or_else([&] {
        return attributeAs<std::int64_t>(*card.node, "num_heads");
    })};
    // The queries have the heads on the same axis as the scores.
    parts.scores = card.inputs.empty() ? noIndex : card.inputs.front();
    // Some operators take one input and project it themselves.
    const auto isWired = [&](std::size_t slot) {
        return slot < card.inputs.size() && card.inputs[slot] != noIndex &&
               diagram.values[card.inputs[slot]].producer != noIndex;
    };
    for (std::size_t slot = 0; slot < 3 && isWired(0) && isWired(1) && isWired(2); ++slot)
        parts.inputNames[card.inputs[slot]] += "QKV"[slot];
    return parts;
}

std::string spanOf(const std::set<std::int64_t> &numbers)
{
    return numbers.size() == 1 ? std::to_string(*numbers.begin())
                               : formatted("{} to {}", *numbers.begin(), *numbers.rbegin());
}

// The layer that holds the card: a member of a run. Without a run, each attention is a layer.
std::pair<bool, Index> layerAround(const Diagram &diagram, Index card)
{
    for (Index group = diagram.cards[card].group; group != 0;
         group = diagram.groups[group].parent) {
        if (diagram.groups[diagram.groups[group].parent].kind == Diagram::Group::Kind::Run)
            return {true, group};
    }
    return {false, card};
}

} // namespace

std::optional<AttentionParts> attentionOf(const Diagram &diagram, Diagram::Member member)
{
    if (member.isGroup) {
        const Diagram::Group &group = diagram.groups[member.index];
        if (group.kind == Diagram::Group::Kind::Block && group.block == BlockKind::Attention)
            return partsOfBlock(diagram, group);
    } else if (const Diagram::Card &card = diagram.cards[member.index];
               card.node != nullptr && factsOf(card.node->key()).has(Trait::Attends)) {
        return partsOfOperator(diagram, card);
    }
    return std::nullopt;
}

std::optional<std::int64_t> headsOf(const Inferred *scores)
{
    if (scores == nullptr)
        return std::nullopt;
    const auto &sizes = scores->type.tensor_type().shape().dim();
    return sizes.size() == 4 && sizes[1].has_dim_value() ? std::optional(sizes[1].dim_value())
                                                         : std::nullopt;
}

std::string describeArchitecture(const Diagram &diagram, const Analysis *analysis)
{
    const auto inferred = [&](Index value) {
        return analysis != nullptr && value != noIndex
                   ? analysis->value(diagram.values[value].slot).inferred
                   : nullptr;
    };
    std::set<std::pair<bool, Index>> layers;
    std::set<std::int64_t> heads;
    std::set<std::int64_t> widths;
    std::size_t convolutions = 0;
    for (Index card = 0; card < diagram.cards.size(); ++card) {
        const Diagram::Card &own = diagram.cards[card];
        const Diagram::Group &group = diagram.groups[own.group];
        const bool isBlock = group.kind == Diagram::Group::Kind::Block;
        if (own.node == nullptr || (isBlock && card + 1 != group.end))
            continue;
        convolutions += kernelOf(diagram, own) != nullptr ? 1U : 0U;
        if (const auto attention = attentionOf(diagram, {isBlock, isBlock ? own.group : card})) {
            layers.insert(layerAround(diagram, card));
            if (const auto count =
                    attention->heads ? attention->heads : headsOf(inferred(attention->scores)))
                heads.insert(*count);
        }
        const bool isNorm = (isBlock ? categoryOf(group.block) : categoryOf(own.node->key())) ==
                            Category::Normalization;
        const Inferred *result =
            isNorm && !own.outputs.empty() ? inferred(own.outputs.front()) : nullptr;
        if (result != nullptr && result->type.tensor_type().shape().dim_size() == 3 &&
            result->type.tensor_type().shape().dim(2).has_dim_value())
            widths.insert(result->type.tensor_type().shape().dim(2).dim_value());
    }
    if (layers.empty() || convolutions > 8 * layers.size()) {
        const double stride =
            convolutions > 1 && std::ranges::none_of(diagram.groups, &Diagram::Group::keepsFrame)
                ? largestStride(diagram)
                : 1;
        return convolutions > 1 ? counted(convolutions, "convolution") +
                                      (stride > 1 ? formatted(", down to /{:.3g}", stride) : "")
                                : "";
    }

    std::string line = counted(layers.size(), "layer");
    if (!heads.empty())
        line += ", " + spanOf(heads) + (*heads.rbegin() == 1 ? " head" : " heads");
    return widths.empty() ? line : line + ", width " + spanOf(widths);
}

} // namespace smith
