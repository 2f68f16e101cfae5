// Cuts a convolutional network into stages, where its resolution or its width changes.
//
// It goes by strides and kernels alone, so that the first picture does not wait for inference.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

struct Stage
{
    std::size_t end = 0;     // in the members
    std::string description; // "96 ch · /16"; empty for the head, which has no feature maps
};

/// `widths` has the number of values that pass before each member. Empty if there are not two
/// stages.
std::vector<Stage> stagesAmong(const Diagram &diagram, std::span<const Diagram::Member> members,
                               std::span<const int> widths);

/// How many times smaller than the input the smallest feature map is. It is 1 if that differs
/// between height and width.
double largestStride(const Diagram &diagram);

} // namespace smith
