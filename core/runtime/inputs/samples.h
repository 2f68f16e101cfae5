// An input may be given a folder of pictures or tensors, each of which is one sample.
#pragma once

#include "core/runtime/inputs/inputs.h"

namespace smith {

/// The most samples of a folder that are run to compare two models.
constexpr std::size_t mostSamples = 16;

/// For each input, files or folders of them.
using SampleFiles = std::map<std::string, std::vector<Path>>;

struct Samples
{
    std::vector<InputChoices> choices;
    /// For each, the path of its file below the folder. None unless a folder was given.
    std::vector<Path> names;
    /// Each file that was left out, with the reason.
    std::vector<std::string> skipped;
};

/// Makes a sample for each file of the folders and their subfolders, in the order of their paths.
/// An input with just one file has that in every sample.
Result<Samples> samplesOf(const InputChoices &shared, SampleFiles files);
Result<Samples> samplesOf(const InputChoices &choices);

/// The first sample from `index` on whose files can be read; the others count as skipped. One
/// damaged picture must not end a folder's run, and to decode them all beforehand takes too long.
std::optional<std::size_t> nextReadable(Samples &samples, std::size_t index);
/// Finds a readable sample from `index` on and then from the start, and fails if there is none.
Result<std::size_t> anyReadable(Samples &samples, std::size_t index = 0);

/// At most `mostSamples` readable ones, evenly apart.
Result<Samples> spreadSamples(Samples samples);

/// "Skipped 2 files: ...", with the first few.
std::string describeSkipped(std::span<const std::string> skipped);

} // namespace smith
