#include "core/picture/diagram/sections.h"

#include "core/base/text.h"
#include "core/picture/diagram/convolution_units.h"

#include <numeric>

namespace smith {
namespace {

// The places of the few cards that gather much of a list, and the list's end. In a section, such
// a card would draw all those wires into it.
std::vector<std::size_t> hubsAndEnd(const Diagram &diagram,
                                    std::span<const Diagram::Member> members)
{
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < members.size(); ++index) {
        if (!members[index].isGroup && diagram.cards[members[index].index].inputs.size() >
                                           std::max(largestSection, members.size() / 4))
            places.push_back(index);
    }
    places.resize(places.size() > 4 ? 0 : places.size());
    places.push_back(members.size());
    return places;
}

// "[1×1, 3×3, 1×1]", as papers write a block of a few convolutions. Empty for anything else.
std::string describeKernels(const Diagram &diagram, std::span<const Diagram::Member> members)
{
    constexpr std::size_t mostKernels = 4;
    std::vector<std::string> kernels;
    for (const Diagram::Member &member :
         members.size() <= 4 * mostKernels ? members : members.first(0)) {
        diagram.forEachCard(member, [&](Index card) {
            if (categoryOf(diagram.cards[card].node->key()) == Category::Layer)
                kernels.push_back(describeKernel(diagram, diagram.cards[card]));
        });
    }
    return kernels.size() < 2 || kernels.size() > mostKernels || std::ranges::contains(kernels, "")
               ? ""
               : "[" + joined(kernels, ", ") + "]";
}

} // namespace

std::vector<int> cutWidths(const Diagram &diagram, std::span<const Diagram::Member> members,
                           std::vector<Index> &scratch)
{
    for (Index index = 0; index < members.size(); ++index)
        diagram.forEachCard(members[index], [&](Index card) { scratch[card] = index; });
    std::vector<int> widths(members.size() + 1, 0);
    for (const Diagram::Member &member : members) {
        diagram.forEachCard(member, [&](Index card) {
            for (const Index value : diagram.cards[card].outputs) {
                Index last = scratch[card];
                for (const Index reader : diagram.readersOf(value))
                    last = scratch[reader] == noIndex ? last : std::max(last, scratch[reader]);
                ++widths[scratch[card] + 1];
                --widths[last + 1];
            }
        });
    }
    for (const Diagram::Member &member : members)
        diagram.forEachCard(member, [&](Index card) { scratch[card] = noIndex; });
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    return widths;
}

std::string describeMembers(const Diagram &diagram, std::span<const Diagram::Member> members)
{
    if (std::string kernels = describeKernels(diagram, members); !kernels.empty())
        return kernels;

    struct Tally
    {
        int rank = 0;
        std::size_t count = 0;
    };
    std::map<std::string_view, Tally> tallies;
    std::int64_t channels = 0;
    const auto note = [&](std::string_view name, Category category) {
        const bool isLayer = category == Category::Layer || category == Category::Control;
        const bool isPlumbing = category == Category::Reshaping ||
                                category == Category::Quantization ||
                                category == Category::Constant;
        tallies[name] = {name == "Attention" ? 3 : (isLayer ? 2 : (isPlumbing ? 0 : 1)),
                         tallies[name].count + 1};
    };
    for (std::vector pending(members.begin(), members.end()); !pending.empty();) {
        const Diagram::Member member = pending.back();
        pending.pop_back();
        const Diagram::Group *group = member.isGroup ? &diagram.groups[member.index] : nullptr;
        if (group != nullptr && group->kind == Diagram::Group::Kind::Block) {
            note(group->name, categoryOf(group->block));
        } else if (group != nullptr && group->kind != Diagram::Group::Kind::Sizes) {
            pending.append_range(group->members);
        } else if (const Diagram::Card *card =
                       group == nullptr ? &diagram.cards[member.index] : nullptr) {
            note(card->node->op(), categoryOf(card->node->key()));
            const Tensor *weight =
                card->node->is("Conv") && card->inputs.size() > 1 && card->inputs[1] != noIndex
                    ? diagram.values[card->inputs[1]].constant.get()
                    : nullptr;
            channels = weight != nullptr && weight->proto().dims_size() > 0
                           ? std::max(channels, weight->proto().dims(0))
                           : channels;
        }
    }
    std::vector<std::pair<std::string_view, Tally>> ranked(tallies.begin(), tallies.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto &entry) {
        return std::pair(entry.second.rank, entry.second.count);
    });
    constexpr std::size_t longest = 28;
    std::string text;
    for (const std::string_view name : ranked | std::views::keys | std::views::take(3)) {
        const std::string word =
            name == "Conv" && channels > 0 ? formatted("Conv {}", channels) : std::string(name);
        if (text.empty() || text.size() + word.size() < longest)
            text += (text.empty() ? "" : ", ") + word;
    }
    // One operator's name alone would look like a single node.
    return ranked.size() == 1 && ranked.front().second.count > 1
               ? formatted("{} ({})", text, ranked.front().second.count)
               : text;
}

std::vector<std::size_t> sectionEnds(const Diagram &diagram,
                                     std::span<const Diagram::Member> members, std::size_t largest,
                                     std::vector<Index> &scratch)
{
    const std::size_t target = std::min((members.size() + 7) / 8, largest);
    const std::vector<int> widths = cutWidths(diagram, members, scratch);
    const std::vector<std::size_t> stops = hubsAndEnd(diagram, members);
    std::vector<std::size_t> ends;
    for (std::size_t start = 0; start < members.size(); start = ends.back()) {
        // Where fewest values pass, which is between blocks.
        std::size_t &end =
            ends.emplace_back(std::max(*std::ranges::lower_bound(stops, start), start + 1));
        if (end - start > target * 3 / 2) {
            end = std::ranges::min(
                std::views::iota(start + (target * 2 / 3), start + (target * 4 / 3) + 1), {},
                [&](std::size_t cut) {
                    return std::pair(widths[cut],
                                     std::max(cut, start + target) - std::min(cut, start + target));
                });
        }
    }
    return ends;
}

} // namespace smith
