// A model as it is at one set of numbers for its open sizes. It is a view, and no edit.
#pragma once

#include "core/analysis/assessment.h"
#include "core/analysis/input_sizes.h"
#include "core/analysis/operation_count.h"
#include "core/model/tensor/tensor_place.h"

namespace smith {

struct SizeView
{
    struct Size
    {
        std::string key; // see InputSizes
        std::string alias;
        /// As it was given or follows from what was given. Otherwise it is a likely one.
        std::int64_t number = 1;
        bool isSettled = false;
        bool isTied = false;
    };

    Ref<Model> model;
    InputSizes given;
    std::vector<Size> sizes; // in the order of the inputs
    std::vector<SizeNeed> needs;
    /// With numbers for the settled sizes, and aliases for the others. Null if no size is open.
    Ref<Analysis> analysis;

    /// The analysis to show, given that of the model itself.
    Ref<Analysis> shapesOr(const Ref<Analysis> &plain) const;
    InputSizes numbers() const;
    bool isAllSettled() const { return std::ranges::all_of(sizes, &Size::isSettled); }
    /// "N = 1, H = 224".
    std::string describeNumbers() const;
    /// Sentences such as "H and W must be even".
    std::vector<std::string> describeNeeds() const;
};

/// `given` goes by keys, and `likely` has every key. An earlier view may spare a run of the worker.
Result<Ref<SizeView>> viewAtSizes(const Ref<Model> &model, const InputSizes &given,
                                  const InputSizes &likely, const Progress &progress = {},
                                  const SizeView *earlier = nullptr);
/// Adds the conflicts that only the given numbers bring.
void addSizeProblems(Assessment &assessment, const SizeView &view);

/// What one run takes, at all of a view's numbers.
struct RunCost
{
    Ref<Model> model;
    OperationCount operations;
    TensorSize weights;
    std::string sizes; // as `describeNumbers` gives them
    /// The most bytes of inputs and computed values that are alive at once, in the main graph.
    std::uint64_t peakBytes = 0;
    /// The values that the peak leaves out, since only a run tells their sizes.
    std::size_t unsizedValues = 0;

    /// "1.82 G", "over 1.82 G" or "unknown".
    std::string describeOperations() const;
    std::string describePeak() const;
};

/// If no size is open, `plain` spares a run of the worker.
Result<Ref<RunCost>> costAt(const SizeView &view, const Ref<Analysis> &plain = nullptr,
                            const Progress &progress = {});

} // namespace smith
