#include "core/transform/simplify/slice_ranges.h"

namespace smith {

std::optional<SliceRanges> sliceRanges(const Rewriter &rewriter, NodeId node)
{
    if (!rewriter.is(node, "Slice"))
        return std::nullopt;
    const auto starts = rewriter.list(node, "starts", 1);
    const auto ends = rewriter.list(node, "ends", 2);
    if (!starts || !ends)
        return std::nullopt;
    const Numbers leading(std::from_range, std::views::iota(0Z, std::ssize(*starts)));
    const auto axes = rewriter.fromFront(rewriter.list(node, "axes", 3, leading),
                                         rewriter.graph().input(node, 0));
    const auto steps = rewriter.list(node, "steps", 4, Numbers(starts->size(), 1));
    if (!axes || !steps)
        return std::nullopt;
    SliceRanges ranges;
    for (const auto &[axis, start, end, step] : std::views::zip(*axes, *starts, *ends, *steps))
        ranges[axis] = {start, end, step};
    return ranges.size() == starts->size() ? std::optional(ranges) : std::nullopt;
}

void setSliceRanges(Rewriter &rewriter, NodeId slice, const SliceRanges &ranges)
{
    const auto all = [&](std::int64_t SliceRange::*field) {
        return Numbers(std::from_range, ranges | std::views::values | std::views::transform(field));
    };
    rewriter.setList(slice, "starts", 1, all(&SliceRange::start));
    rewriter.setList(slice, "ends", 2, all(&SliceRange::end));
    rewriter.setList(slice, "axes", 3, Numbers(std::from_range, ranges | std::views::keys));
    if (rewriter.graph().opset(rewriter.graph().graphOf(slice)) >= 10)
        rewriter.setList(slice, "steps", 4, all(&SliceRange::step));
}

} // namespace smith
