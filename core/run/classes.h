// A classifier's results as its best classes.
#pragma once

#include "core/model/model.h"
#include "core/system/path_text.h"
#include "core/tensor/tensor_data.h"

namespace smith {

using ClassLabels = std::vector<std::string>;

/// One to a line, or a list or a dictionary as JSON or Python writes it.
Result<ClassLabels> parseClassLabels(const std::string &text);
Result<ClassLabels> readClassLabels(const Path &path);
/// From metadata such as `labels`, `names` or `id2label`. Empty if there is none.
ClassLabels classLabelsOf(const Model &model);

/// How many classes the tensor has scores for. Nothing unless it is floats with one or two axes
/// longer than 1.
std::optional<std::size_t> classCountOf(const TensorData &scores);

struct ScoredClass
{
    std::size_t index = 0;
    std::string label; // "class 7" if there are no labels for so many classes
    std::string score; // as a percentage if the scores add up to 1
};

/// For each of the first few samples, from the best on. The tensor must have a class count.
Result<std::vector<std::vector<ScoredClass>>>
bestClasses(const TensorData &scores, std::size_t count, const ClassLabels &labels);

} // namespace smith
