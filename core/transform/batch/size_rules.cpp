// Which elements of a computed shape follow the batch size by themselves.
#include "core/analysis/symbolic/contents.h"
#include "core/transform/batch/batch_step.h"

#include <cmath>

namespace smith {
namespace {

using Link = SizeElement::Link;
using SizeList = std::vector<SizeElement>;

// 0 if it is not known, or too long for a list of sizes.
std::size_t shortLength(const SizeProducts &sizes)
{
    const auto count = static_cast<std::size_t>(volumeOf(sizes).number().value_or(0));
    return count <= maxContentElements ? count : 0;
}

// Empty if not even their number is known.
SizeList sizesIn(const BatchStep &step, std::size_t slot)
{
    if (step.state(slot).kind == BatchState::Kind::Sizes)
        return step.state(slot).sizes;
    if (const auto numbers = step.constantIntegers(slot))
        return *numbers | std::views::transform([](std::int64_t number) {
            return SizeElement{Link::None, number};
        }) | std::ranges::to<SizeList>();
    return SizeList(shortLength(step.extents(slot)));
}

SizeList between(const SizeList &sizes, std::int64_t start, std::int64_t end)
{
    const auto clamped = [&](std::int64_t at) {
        return std::clamp<std::int64_t>(at < 0 ? at + std::ssize(sizes) : at, 0, std::ssize(sizes));
    };
    return {sizes.begin() + clamped(start), sizes.begin() + std::max(clamped(start), clamped(end))};
}

std::optional<SizeList> movedSizes(const BatchStep &step)
{
    const OpKey op = step.node.key();
    if (op == "Shape") {
        SizeList sizes(step.extents(0).size());
        if (const BatchState &input = step.state(0); input.isCarried() && input.axis < sizes.size())
            sizes[input.axis].link = Link::Proportional;
        return sizes.empty() ? std::nullopt
                             : std::optional(between(sizes, step.number("start", 0),
                                                     step.number("end", INT64_MAX)));
    }
    SizeList first = sizesIn(step, 0);
    if (op == "Unsqueeze" || op == "Squeeze" || op == "Cast" || op == "Identity" ||
        op == "Reshape" || op == "Floor")
        return first;
    // Exporters replace the -1 of an expansion this way.
    if (op == "Where" && step.state(2).kind == BatchState::Kind::Sizes)
        return step.state(2).sizes | std::views::transform([](SizeElement size) {
                   return size.constant > 0 ? size : SizeElement{size.link};
               }) |
               std::ranges::to<SizeList>();
    SizeList sizes;
    if (op == "Concat") {
        for (std::size_t slot = 0; slot < step.node.inputCount(); ++slot)
            sizes.append_range(sizesIn(step, slot));
    } else if (op == "Gather") {
        for (const std::int64_t index : step.integers({}, 1).value_or(Dims()))
            sizes.append_range(between(first, index, index == -1 ? INT64_MAX : index + 1));
    } else if (op == "Slice") {
        const Dims starts = step.integers("starts", 1).value_or(Dims());
        const Dims ends = step.integers("ends", 2).value_or(Dims());
        const Dims steps = step.integers({}, 4).value_or(Dims{0});
        if (starts.size() == 1 && ends.size() == 1 && (steps.empty() || steps[0] == 1))
            sizes = between(first, starts[0], ends[0]);
    } else if (const SizeList second = sizesIn(step, 1);
               (op == "Mul" || op == "Div") && first.size() == 1 && second.size() == 1) {
        if (second[0].link == Link::None || (op == "Mul" && first[0].link == Link::None))
            sizes = {{std::max(first[0].link, second[0].link)}};
    }
    return volumeOf(step.result()) == std::ssize(sizes) ? std::optional(sizes) : std::nullopt;
}

} // namespace

void followSizes(BatchStep &step)
{
    if (auto sizes = movedSizes(step))
        return step.give({.kind = BatchState::Kind::Sizes, .sizes = *std::move(sizes)});
    bool depends = false;
    for (std::size_t slot = 0; slot < step.node.inputCount(); ++slot)
        depends = depends || step.state(slot).dependsOnBatch();
    const std::size_t count = shortLength(step.result());
    if (depends || count > 0)
        step.give({.kind = BatchState::Kind::Sizes,
                   .sizes = SizeList(std::max(count, 1UZ), {depends ? Link::Other : Link::None})});
}

} // namespace smith
