// What a Slice takes, in any of its forms.
#pragma once

#include "core/transform/simplify/rewriter.h"

namespace smith {

struct SliceRange
{
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t step = 1;
};
/// By axis, counted from the front.
using SliceRanges = std::map<std::int64_t, SliceRange>;

/// Nothing unless the node is a Slice whose parameters are all stored.
std::optional<SliceRanges> sliceRanges(const Rewriter &rewriter, NodeId node);
void setSliceRanges(Rewriter &rewriter, NodeId slice, const SliceRanges &ranges);

} // namespace smith
