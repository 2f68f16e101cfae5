// The names of the steps that are added before an input or after an output. By them, a comparison
// knows which value stands for the former input or output.
#pragma once

#include <string_view>

namespace smith {

constexpr std::string_view preprocessModule = "/preprocess/";
constexpr std::string_view postprocessModule = "/postprocess/";
/// After an input's name: the value that its readers get from those steps.
constexpr std::string_view preprocessedSuffix = "_preprocessed";

} // namespace smith
