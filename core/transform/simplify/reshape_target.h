// What the passes know about changing a shape.
#pragma once

#include "core/transform/simplify/rewriter.h"

namespace smith {

/// Which open sizes may be copied beside a -1. If one of them is 0, nothing says what the -1 is.
enum class MayCopy : std::uint8_t {
    Nothing,
    Batch,    // the first size, if it is an input's
    Anything, // since the model relies on a -1 there already
};

/// A constant for Reshape that gives the sizes `to` in every run: 0 copies a size of `from`, and
/// one -1 takes what is left. Nothing if there is none.
std::optional<Numbers> reshapeTarget(const std::optional<KnownSizes> &from, const KnownSizes &to,
                                     MayCopy besideRest = MayCopy::Nothing);

/// Whether the node gives the elements of its first input in their order, whatever the shape.
bool onlyReshapes(const Rewriter &rewriter, NodeId node);

} // namespace smith
