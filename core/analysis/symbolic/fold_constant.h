// The elements of a value that is stored, or that nodes compute from stored values alone.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

/// Null if the value depends on an input, on an operator that `evaluate` lacks, on large tensors or
/// on more than a few hundred nodes. An Identity passes on a tensor of any size. Defaults count, so
/// a rewrite that relies on the result has to ask for the value's constancy too.
Ref<Tensor> foldConstant(const GraphIndex &index, ValueId value);

/// Whether an input's default counts as its value. What is baked into a model must not rest on one,
/// since a caller may override it.
enum class Defaults : std::uint8_t { Count, AreUnknown };

/// Nothing unless the value is a constant of integers.
std::optional<std::vector<std::int64_t>> constantIntegers(const GraphIndex &index, ValueId value,
                                                          Defaults defaults);

/// A list that is an attribute in old opsets and an input in new ones. `ifAbsent` serves if it is
/// neither; the result is nothing if it is known only in a run.
std::optional<std::vector<std::int64_t>>
listParameter(const GraphIndex &index, NodeId node, std::string_view attribute, std::size_t slot,
              Defaults defaults, std::optional<std::vector<std::int64_t>> ifAbsent = {});

} // namespace smith
