// What an input is for, as the nodes that read it tell.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

struct InputRole
{
    std::optional<std::int64_t> indexLimit;
    std::optional<std::int64_t> expected; // that it is compared with, such as a sample rate
    bool mustBePositive = false;
    /// The input holds zeros and ones, where zeros are padding.
    bool isMask = false;
    /// The input goes into a convolution along one axis, or a Fourier transform, as its only
    /// channel.
    bool isSound = false;
    /// The input holds the number of keys that an attention has seen, or that number less one.
    enum class Length : std::uint8_t { None, Total, LastPosition } length = Length::None;
    /// The axis, from the front, along which new steps are appended to it. There it may be empty.
    std::optional<int> cacheAxis;
};

InputRole roleOfInput(const GraphIndex &index, const ValueInfo &input);

} // namespace smith
