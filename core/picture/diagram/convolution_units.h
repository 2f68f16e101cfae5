// Finds and words the usual row of a convolution, its bias, its norm and its activation.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

/// The weight of a convolution's card, also behind a DequantizeLinear. Null for any other card.
const Tensor *kernelOf(const Diagram &diagram, const Diagram::Card &card);

/// Along the first axis of a picture. It is 1 for a node without strides.
std::int64_t strideOf(const Node &node);

/// "3×3 /2". Empty if the card is no convolution.
std::string describeKernel(const Diagram &diagram, const Diagram::Card &card);

struct ConvolutionUnit
{
    std::size_t length = 0; // in members
    std::string title;      // "Conv 3×3 /2 + BN + ReLU"
};

/// The unit that starts at the first member. Its length is 0 unless that is a convolution, or a
/// residual sum before a ReLU.
ConvolutionUnit unitAtStartOf(const Diagram &diagram, std::span<const Diagram::Member> members);

} // namespace smith
