// The one comparison of what two models made of one sample. Promises, conversions, replays, F9 and
// `diff --run` differ only in their samples and in their allowance.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/runtime/compare/allowance.h"
#include "core/runtime/compare/finding.h"
#include "core/runtime/runtime.h"

namespace smith {

struct ComparedValue
{
    std::string name;
    /// Nothing if only one model has the value; `isNew` says which.
    std::optional<Deviation> deviation;
    bool isNew = true;

    std::optional<Agreement> agreement() const
    {
        return deviation.transform(&Deviation::agreement);
    }
};

struct ComparedRun
{
    std::optional<RunFailure> oldFailure;
    std::optional<RunFailure> newFailure;
    /// None if a run has failed.
    std::vector<ComparedValue> values;

    /// The worst of the values that both have.
    Agreement agreement() const;
    /// Null if all are within the allowance.
    const ComparedValue *firstDifference() const;
    /// What it shows of an edit that promised the same results. `after` is the new model.
    Finding finding(const GraphIndex &after) const;
};

/// An old name and a new one. One is empty where that model has no such value.
using NamePair = std::pair<std::string_view, std::string_view>;

/// Without `pairs`, the values pair up in their order.
Result<ComparedRun> compareRuns(const RunOutcome &before, const RunOutcome &after,
                                const Allowance &allowance,
                                std::optional<std::span<const NamePair>> pairs = {},
                                const Progress &progress = {});

} // namespace smith
