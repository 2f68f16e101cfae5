// An input may be given a folder of pictures or tensors, each of which is one sample.
#pragma once

#include "core/run/inputs.h"

namespace smith {

/// Of a folder, no more are run to compare two models.
constexpr std::size_t mostSamples = 16;

/// For each input, files or folders of them.
using SampleFiles = std::map<std::string, std::vector<Path>>;

/// One for each file of the folders, in the order of their names. An input with just one file has
/// that in every sample.
Result<std::vector<InputChoices>> samplesOf(const InputChoices &shared, SampleFiles files);
Result<std::vector<InputChoices>> samplesOf(const InputChoices &choices);

/// At most `mostSamples`, evenly apart.
std::vector<InputChoices> spreadSamples(const std::vector<InputChoices> &samples);

} // namespace smith
