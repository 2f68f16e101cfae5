// The shapes of ONNX Runtime's attention operators: the result, and the cache of keys and values.
#pragma once

#include "core/analysis/symbolic/operation.h"

namespace smith {

/// Each is given the shape of the first input.
std::optional<Shape> projectingAttentionShape(const Operation &attention, const Shape &input,
                                              std::size_t output);
std::optional<Shape> multiHeadAttentionShape(const Operation &attention, const Shape &query,
                                             std::size_t output);
std::optional<Shape> groupQueryAttentionShape(const Operation &attention, const Shape &query,
                                              std::size_t output);

} // namespace smith
