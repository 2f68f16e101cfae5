// Gives the inner values of two models a few at a time, since together they may be many times what
// a run needs. Each piece starts from the values that the earlier ones have left.
#pragma once

#include "core/analysis/diff/diff.h"
#include "core/runtime/runtime.h"

namespace smith {

struct ModelAndInputs
{
    Ref<Model> model;
    const NamedValues &inputs;
};

struct Piece
{
    std::size_t first = 0; // its place among the values that were asked for
    std::vector<RunValue> before;
    std::vector<RunValue> after;
};

/// `values` are of the main graphs, and producers go first. `visit` returns whether to go on.
/// Returns how many were visited, which is fewer also if a model fails before the end.
Result<std::size_t> runInPieces(const ModelAndInputs &before, const ModelAndInputs &after,
                                std::span<const ModelDiff::Counterpart> values,
                                const std::function<Result<bool>(const Piece &)> &visit,
                                const Progress &progress);

/// Computes `wanted` with nodes that read the `substitutes`, which are tensors, in place of the
/// values of those names.
Result<RunOutcome> runWithSubstitutes(const ModelAndInputs &run, const NamedValues &substitutes,
                                      std::span<const std::string_view> wanted,
                                      const Progress &progress, bool optimizes = false);

/// A value of a piece keeps the file with all the others. This copy does not.
Result<RunValue> detachedCopy(const RunValue &tensor);

} // namespace smith
