// What the passes know about changing a shape.
#pragma once

#include "core/simplify/rewriter.h"

namespace smith {

/// A constant for Reshape that gives the sizes `to` in every run: 0 copies a size of `from`, and
/// one -1 takes what is left. Nothing if there is none. `hadRest` says that the model relies on a
/// -1 there already.
std::optional<Numbers> reshapeTarget(const std::optional<KnownSizes> &from, const KnownSizes &to,
                                     bool hadRest = false);

/// Whether the node gives the elements of its first input in their order, whatever the shape.
bool onlyReshapes(const Rewriter &rewriter, NodeId node);

} // namespace smith
