// The conflicts that edits most often cause, in plain words. libonnx misses some of them, and
// words the others without their shapes. Only numbers conflict: a symbolic size may turn out to
// fit.
#pragma once

#include "core/analysis/inference/types.h"
#include "core/model/operators/operator_schema.h"

namespace smith {

std::optional<std::string> findShapeConflict(const Operation &operation);

/// `types` has one for each input; null where it is absent or unknown.
std::optional<std::string> findTypeConflict(const OperatorSchema &schema,
                                            std::span<const InferredType *const> types);

/// Strips the labels from a message of libonnx.
std::string reworded(std::string_view message);

} // namespace smith
