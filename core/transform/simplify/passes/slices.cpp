// A Slice of a Slice is one.
#include "core/transform/simplify/simplify_passes.h"
#include "core/transform/simplify/slice_ranges.h"

namespace smith {
namespace {

// Counted from the end, the second range would depend on the size.
std::optional<SliceRange> within(const SliceRange &first, const SliceRange &second)
{
    const auto isSimple = [](const SliceRange &range) {
        return range.step == 1 && range.start >= 0 && range.end >= 0;
    };
    if (!isSimple(first) || !isSimple(second))
        return std::nullopt;
    const auto shifted = [&](std::int64_t index) {
        return first.start + std::min(index, INT64_MAX - first.start);
    };
    return SliceRange{shifted(second.start), std::min(shifted(second.end), first.end)};
}

} // namespace

bool joinSlices(Rewriter &rewriter, NodeId node)
{
    const NodeId first = rewriter.is(node, "Slice") ? rewriter.ownProducer(node) : NodeId();
    auto ranges = sliceRanges(rewriter, first);
    const auto later = ranges ? sliceRanges(rewriter, node) : std::nullopt;
    if (!ranges || !later)
        return false;
    for (const auto &[axis, range] : *later) {
        const auto joined = ranges->contains(axis) ? within(ranges->at(axis), range) : range;
        if (!joined)
            return false;
        (*ranges)[axis] = *joined;
    }
    rewriter.setInput(node, 0, rewriter.graph().input(first, 0));
    setSliceRanges(rewriter, node, *ranges);
    return true;
}

} // namespace smith
