#include "core/picture/diagram/convolution_units.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/constants.h"

namespace smith {
namespace {

// Whether it is a constant, or a step or two from one, as a reshaped or dequantised bias is.
bool isNearlyConstant(const Diagram &diagram, Index value, int steps = 2)
{
    if (value == noIndex || diagram.values[value].constant || diagram.values[value].isHidden)
        return true;
    const Index producer = diagram.values[value].producer;
    return steps > 0 && producer != noIndex && !diagram.cards[producer].inputs.empty() &&
           std::ranges::all_of(diagram.cards[producer].inputs, [&](Index input) {
               return isNearlyConstant(diagram, input, steps - 1);
           });
}

// What a member adds to a unit's title, which is empty for a mere bias or scale. Nothing if it
// cannot be in a unit.
std::optional<std::string> wordInUnit(const Diagram &diagram, Diagram::Member member)
{
    if (member.isGroup) {
        const Diagram::Group &group = diagram.groups[member.index];
        return group.kind == Diagram::Group::Kind::Block &&
                       categoryOf(group.block) == Category::Activation
                   ? std::optional(group.name)
                   : std::nullopt;
    }
    const Diagram::Card &card = diagram.cards[member.index];
    if (card.node == nullptr)
        return std::nullopt;
    const Node &node = *card.node;
    const auto isFixed = [&](Index value) { return isNearlyConstant(diagram, value); };
    if (isQuantizing(node) || std::ranges::all_of(card.inputs, isFixed) ||
        ((node.is("Add") || node.is("Mul")) && std::ranges::any_of(card.inputs, isFixed)))
        return "";
    const Category category = categoryOf(node.key());
    if (category != Category::Activation && category != Category::Normalization)
        return std::nullopt;
    if (node.is("BatchNormalization"))
        return "BN";
    return node.is("Relu") ? "ReLU" : node.op();
}

} // namespace

const Tensor *kernelOf(const Diagram &diagram, const Diagram::Card &card)
{
    if (card.node == nullptr || !factsOf(card.node->key()).has(Trait::Convolves))
        return nullptr;
    const std::size_t slot = factsOf(card.node->key()).details.secondOperand;
    Index value = slot < card.inputs.size() ? card.inputs[slot] : noIndex;
    if (const Index producer = value != noIndex ? diagram.values[value].producer : noIndex;
        producer != noIndex && diagram.cards[producer].node != nullptr &&
        isDequantization(*diagram.cards[producer].node) && !diagram.cards[producer].inputs.empty())
        value = diagram.cards[producer].inputs.front();
    const Tensor *kernel = value != noIndex ? diagram.values[value].constant.get() : nullptr;
    return kernel != nullptr && kernel->proto().dims_size() > 2 ? kernel : nullptr;
}

std::int64_t strideOf(const Node &node)
{
    const auto strides = attributeAs<std::vector<std::int64_t>>(node, "strides");
    return strides && !strides->empty() ? std::max<std::int64_t>(strides->front(), 1) : 1;
}

std::string describeKernel(const Diagram &diagram, const Diagram::Card &card)
{
    const Tensor *kernel = kernelOf(diagram, card);
    if (kernel == nullptr)
        return {};
    const auto &dims = kernel->proto().dims();
    const bool isDepthwise =
        dims[1] == 1 && attributeAs<std::int64_t>(*card.node, "group").value_or(1) > 1;
    const std::int64_t stride = strideOf(*card.node);
    const auto dilations =
        attributeAs<std::vector<std::int64_t>>(*card.node, "dilations").value_or({});
    return joined(dims | std::views::drop(2), "×",
                  [](std::int64_t size) { return std::to_string(size); }) +
           (isDepthwise ? " dw" : "") +
           (dilations.empty() || dilations.front() == 1 ? ""
                                                        : formatted(" d{}", dilations.front())) +
           (stride > 1 ? formatted(" {}{}", card.node->is("ConvTranspose") ? "×" : "/", stride)
                       : "");
}

ConvolutionUnit unitAtStartOf(const Diagram &diagram, std::span<const Diagram::Member> members)
{
    if (members.empty() || members.front().isGroup)
        return {};
    const Diagram::Card &first = diagram.cards[members.front().index];
    const std::string kernel = describeKernel(diagram, first);
    const bool isResidualSum =
        first.node != nullptr && (first.node->is("Add") || first.node->is("Sum")) &&
        members.size() > 1 &&
        std::ranges::none_of(first.inputs,
                             [&](Index value) { return isNearlyConstant(diagram, value); }) &&
        wordInUnit(diagram, members[1]) == "ReLU";
    if (kernel.empty() && !isResidualSum)
        return {};
    ConvolutionUnit unit{1, first.node->op() + (isResidualSum ? "" : " " + kernel)};
    constexpr std::size_t mostMembers = 14;
    Diagram::Indices made = first.outputs;

    for (std::size_t next = 1; next < std::min(members.size(), mostMembers); ++next) {
        const std::optional<std::string> word = wordInUnit(diagram, members[next]);
        if (!word)
            break;
        Diagram::Indices cards;
        diagram.forEachCard(members[next], [&](Index card) { cards.push_back(card); });
        const auto isOwn = [&](Index card) { return std::ranges::contains(cards, card); };
        bool continues = false;
        bool branches = false; // the member reads something else, or shares what it reads
        for (const Index card : cards) {
            for (const Index value : diagram.cards[card].inputs) {
                if (!isNearlyConstant(diagram, value))
                    (std::ranges::contains(made, value) &&
                             std::ranges::all_of(diagram.values[value].readers, isOwn)
                         ? continues
                         : branches) = true;
            }
            made.insert(made.end(), diagram.cards[card].outputs.begin(),
                        diagram.cards[card].outputs.end());
        }
        if (branches)
            break;
        unit.length = continues ? next + 1 : unit.length;
        unit.title += continues && !word->empty() ? " + " + *word : "";
    }
    return unit;
}

} // namespace smith
