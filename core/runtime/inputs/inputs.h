// Makes the inputs of a run from what the user chose: files, typed values, or random ones.
#pragma once

#include "core/analysis/input_sizes.h"
#include "core/base/system/files.h"
#include "core/runtime/inputs/picture_input.h"
#include "core/runtime/inputs/random_input.h"
#include "core/runtime/run_value.h"

namespace smith {

struct InputChoices
{
    Path folder; // of test data
    /// By the input's name. These go before the folder.
    std::map<std::string, Path> files;
    std::map<std::string, std::string> typed;
    /// For the sizes that no file or typed value settles.
    InputSizes sizes;
    std::uint64_t seed = 0;
    /// In place of the likely ones. Unlike `sizes`, they give way where the nodes need others.
    InputSizes preferredSizes;
    PictureScaling scaling;
    RandomStyle style;
};

struct WantedInput
{
    Ref<ValueInfo> declaration;
    Ref<Model> model; // that reads it
};
std::vector<WantedInput> wantedInputs(const Ref<Model> &model);

/// Each open size with a value that most such models run with.
InputSizes likelyRunSizes(std::span<const WantedInput> inputs);

/// The numbers that these values have for the open sizes.
InputSizes openSizesIn(std::span<const WantedInput> inputs, const NamedValues &values);
/// Lowers the sizes until no input has more elements, as far as they can go.
void limitElements(std::span<const WantedInput> inputs, InputSizes &sizes,
                   std::uint64_t mostElements);

struct RunInputs
{
    NamedValues values;
    /// "random inputs (seed 0; batch = 1)", "the given inputs", ...
    std::string description;
    std::size_t randomCount = 0;
    std::map<std::string, Path> files; // that were read, by the input
    Privacy privacy;                   // of those
};
Result<RunInputs> makeInputs(std::span<const WantedInput> inputs, const InputChoices &choices,
                             const Progress &progress = {});

/// In the declared element type. Fails, naming both types, if the shape does not fit.
Result<RunValue> fittedInput(RunValue value, const ValueInfo &declaration,
                             const Progress &progress = {});

} // namespace smith
