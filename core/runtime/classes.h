// A classifier's results as its best classes.
#pragma once

#include "core/model/tensor/tensor_data.h"
#include "core/runtime/class_labels.h"

namespace smith {

/// How many classes the tensor has scores for. Nothing unless it is floats with one or two axes
/// longer than 1.
std::optional<std::size_t> classCountOf(const TensorData &scores);

struct ScoredClass
{
    std::size_t index = 0;
    double value = 0;
    std::string label; // "class 7" if there are no labels for so many classes
    std::string score; // as a percentage if the scores add up to 1
};

/// For each of the first few samples, from the best on. The tensor must have a class count.
Result<std::vector<std::vector<ScoredClass>>>
bestClasses(const TensorData &scores, std::size_t count, const ClassLabels &labels);

} // namespace smith
